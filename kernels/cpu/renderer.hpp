#pragma once

#include <memory>

#include "kernels/octree.hpp"
#include "kernels/render/renderer.hpp"

namespace surfheat::cpu {

std::unique_ptr<Renderer> make_renderer(Octree tree, Shading shading);

}  // namespace surfheat::cpu
