"""What every wing uses: errors, limits, settings and text. It imports none of them."""
