"""Reading tables as people save them. `readers.plain` puts these pieces together."""
