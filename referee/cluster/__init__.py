"""Workers on Dask: the hub that they connect to, and the worker itself. It has no database."""
