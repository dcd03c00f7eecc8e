"""The bot author's tools. Nothing here is rated or stored."""
