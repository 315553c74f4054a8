#pragma once

// The whole public interface of surfheat. A program written against it builds with every later
// release. docs/library.md is its manual.
//
// Bad input throws BadInput. Its message is the program's, and so names options by their flags. A
// choice is a word, as in a config: "mm", "ras". Every class is a handle: copies are cheap, and any
// thread may use one, except a Run.

#include <surfheat/case.hpp>
#include <surfheat/commands.hpp>
#include <surfheat/core.hpp>
#include <surfheat/data.hpp>
#include <surfheat/fit.hpp>
#include <surfheat/result.hpp>
