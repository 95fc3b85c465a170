"""PAGE, ALTO and TEI."""
