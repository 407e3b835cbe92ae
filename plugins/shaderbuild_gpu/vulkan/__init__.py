"""Runs SPIR-V straight on Vulkan, with nothing in between that might guard or fix it."""
