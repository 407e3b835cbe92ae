"""The test stage: test files, packed values, runner processes, comparison and reports."""
