"""The search for proofs and witnesses. Nothing here is trusted: a prover can only call the kernel's rules."""
