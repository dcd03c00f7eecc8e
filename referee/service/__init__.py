"""Every use case behind one interface, on this machine or through a server."""
