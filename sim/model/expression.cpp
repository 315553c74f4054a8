#include "sim/model/problem.hpp"
