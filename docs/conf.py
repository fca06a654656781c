from tempfile import TemporaryDirectory

import specgraph

project = "specgraph"
release = specgraph.__version__
extensions = [
    "matplotlib.sphinxext.plot_directive",
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
]
exclude_patterns = ["_build"]
html_theme = "furo"
default_role = "py:obj"
myst_heading_anchors = 2
autodoc_typehints = "none"
autodoc_default_options = {"members": True}
numpydoc_show_class_members = False

# The gallery runs the examples, which may write files.
_example_output = TemporaryDirectory()
plot_working_directory = _example_output.name
plot_include_source = True
plot_formats = [("png", 130)]
plot_html_show_formats = plot_html_show_source_link = False
