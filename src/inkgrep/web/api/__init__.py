"""The JSON API: a module of routes for each part of the web page, and the parameters and answers that they share."""
