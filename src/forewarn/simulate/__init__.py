"""Seeded courses in the shape of the paper's, whose own data is not public."""

from forewarn.simulate.course import Simulation, simulate_term, simulation
from forewarn.simulate.design import Design

__all__ = ["Design", "Simulation", "simulate_term", "simulation"]
