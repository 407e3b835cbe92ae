"""Make a module meet WGSL's rules. One that is `checked` meets most of them already."""
