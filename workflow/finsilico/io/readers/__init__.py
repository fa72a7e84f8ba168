"""The readers. A module's name is the study's `format`; to add one, write the module and add its line here.

A module has `read(path, options)`, which yields `Export`s, and `recognises(path)`, for `finsilico init`. If it also
opens a file beside `path`, `companion(path)` returns that file. If the tracker writes a file for each
animal, the first group of the pattern `ANIMAL_IN_NAME` finds the animal at the end of a file's stem.
"""

from finsilico.io.readers import deeplabcut as deeplabcut
from finsilico.io.readers import ethovision as ethovision
from finsilico.io.readers import idtracker as idtracker
from finsilico.io.readers import idtrackerai as idtrackerai
from finsilico.io.readers import sleap as sleap
from finsilico.io.readers import table as table
from finsilico.io.readers import toxtrac as toxtrac
from finsilico.io.readers import trex as trex
