/* svg_page.h: the fixed parts of a flame graph: its style, and its script for zoom and search. */
#pragma once

extern const char svg_page_style[], svg_page_script[];
