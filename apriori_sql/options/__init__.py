"""Every option, declared once for the library, the command line and the docs."""
