// Warms the top of a mask's surface, lets the heat spread, and writes each frame for ParaView.

#include <iostream>
#include <string>
#include <surfheat/surfheat.hpp>

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: mask_to_frames MASK\n";
    return 2;
  }
  auto problem = surfheat::Case::from_text(R"toml(
    material.diffusivity = { value = 1, unit = "mm^2/s" }
    initial.temperature = "37 + 10 * (nz > 0.5)"
    time = { end = 100, frames = 5 }
  )toml");
  problem.set_text("geometry.file", argv[1]);

  surfheat::Run run(problem);
  std::cout << run.points().size() << " vertices\n";
  int count = 0;
  run.simulate([&](const surfheat::Snapshot& frame) {
    frame.write("frame_" + std::to_string(count++) + ".vtp");
    std::cout << frame.time() << " s: mean " << frame.history("mean") << ", greatest "
              << frame.history("max") << '\n';
  });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
