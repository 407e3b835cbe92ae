"""What a wide module needs before WGSL can say it. Each leaves any other module alone."""
