"""Tables, found from where a page's tokens lie and what they look like. It needs neither the scan nor its rules."""
