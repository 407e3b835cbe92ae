"""What a shader declares: its properties, resources, signatures and memory."""
