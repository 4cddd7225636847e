"""What the provers for sums and for integrals share: both are a body taken over a range."""
