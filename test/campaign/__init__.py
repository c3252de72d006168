"""Differential tests against stock LLVM. `scripts/campaign` runs them."""
