forced
