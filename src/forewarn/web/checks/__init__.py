"""Check tests: sittings, attempts, marks and calibration."""
