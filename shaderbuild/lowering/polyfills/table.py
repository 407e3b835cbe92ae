"""Every polyfill, by the name of the built-in that it stands for."""

from typing import Final

from shaderbuild.lowering.polyfills import floats, geometry, integers

POLYFILLS: Final = {**floats.POLYFILLS, **integers.POLYFILLS, **geometry.POLYFILLS}
