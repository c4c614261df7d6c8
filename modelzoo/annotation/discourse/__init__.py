"""A sequential discourse parser after Shi and Huang (2019)."""
