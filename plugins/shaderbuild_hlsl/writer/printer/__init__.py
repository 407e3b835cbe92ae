"""Print lowered IR as HLSL. Nothing here changes what the program does."""
