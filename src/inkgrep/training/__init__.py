"""All that needs torch. The modules here are what lessons share: networks, the loop, shards and strips."""
