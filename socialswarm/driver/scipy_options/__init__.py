"""The options that `minimize` shares with `scipy.optimize.differential_evolution`."""
