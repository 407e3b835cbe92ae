"""The back end. `pipeline` lists its transforms, and `printer` prints what they leave."""
