"""Function bodies: from blocks of SSA values to structured statements."""
