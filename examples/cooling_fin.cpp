// Finds the heat that a thin fin gives to the air, from a mesh of two triangles in memory.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <surfheat/surfheat.hpp>
#include <vector>

int main() try {
  surfheat::MeshArrays arrays;
  arrays.points = {std::vector<double>{0, 0, 0, 200, 0, 0, 200, 50, 0, 0, 50, 0}, {4, 3}};
  arrays.triangles = {std::vector<std::int64_t>{0, 1, 2, 0, 2, 3}, {2, 3}};
  arrays.unit = "mm";

  auto problem = surfheat::Case::from_text(R"toml(
    material = { conductivity = 15, density = 7900, specific_heat = 500, thickness = 0.001 }
    regions.root = { boundary = "x < 1e-6" }
    conditions = [
      { name = "root", type = "fixed", region = "root", temperature = 120 },
      { name = "air", type = "convection", region = "all", h = 10, ambient = 20, sides = 2 },
    ]
    time.steady = true
  )toml");
  problem.set_data("geometry.file", surfheat::SurfaceMesh(arrays));

  surfheat::Context context;
  const surfheat::Result result = surfheat::run(problem, {}, context);

  // A steady state's history has one row.
  const auto columns = result.history_columns();
  const auto column = std::find(columns.begin(), columns.end(), "power:root") - columns.begin();
  const double decay = std::sqrt(2 * 10 / (15 * 0.001));
  std::cout << "refined to " << result.surface().points().shape[0] << " vertices\n"
            << "computed: " << result.history()[column] << " W\n"
            << "exact: " << 100 * 15 * 0.001 * 0.05 * decay * std::tanh(decay * 0.2) << " W\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
