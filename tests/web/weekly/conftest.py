import pytest


@pytest.fixture
def desk(world):
    """The instructor, in a new and empty term of the world's course."""
    from tests.web.weekly.desk import Desk

    return Desk(world.instructor, world.course.terms.create(name="Autumn", weeks=14))


@pytest.fixture
def tutor(world, desk):
    """The tutor of section A, in the same term."""
    return type(desk)(world.tutor, desk.term)


@pytest.fixture
def checks(world, desk):
    """The instructor, in the term that has a class list and a check test."""
    return type(desk)(world.instructor, world.term)
