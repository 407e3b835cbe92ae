"""What a module declares outside its functions."""
