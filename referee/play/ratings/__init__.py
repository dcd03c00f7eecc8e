"""Statistics on results. Nothing here touches a database or a sandbox."""
