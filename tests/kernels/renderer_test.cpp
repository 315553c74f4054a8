#include <algorithm>
#include <cmath>
#include <random>

#include "analysis/camera.hpp"
#include "analysis/rendering.hpp"
#include "core/call_scope.hpp"
#include "mesh/shapes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/fields.hpp"
#include "tests/support/network.hpp"

namespace surfheat {
namespace {

using Values = std::vector<double>;

const Colouring all_white{{{255, 255, 255}, {255, 255, 255}}};
const Colouring red_to_blue{{{250, 30, 0}, {40, 200, 90}, {0, 10, 250}}};

Colouring grey_levels(double low, double high) {
  Colouring colouring{{}, low, high, {0, 255, 0}};
  for (int level = 0; level < 256; ++level) {
    const auto grey = static_cast<std::uint8_t>(level);
    colouring.table.push_back({grey, grey, grey});
  }
  return colouring;
}

const Rgba& pixel(const RgbaImage& image, int x, int y) {
  return image.pixels.at(y * image.width + x);
}

/// In levels of any channel.
int greatest_gap(const RgbaImage& one, const RgbaImage& other) {
  EXPECT_EQ(one.pixels.size(), other.pixels.size());
  int gap = 0;
  for (std::size_t i = 0; i < one.pixels.size(); ++i) {
    const Rgba& a = one.pixels[i];
    const Rgba& b = other.pixels.at(i);
    gap = std::max({gap, std::abs(a.red - b.red), std::abs(a.green - b.green),
                    std::abs(a.blue - b.blue), std::abs(a.alpha - b.alpha)});
  }
  return gap;
}

/// A sphere so rough that it hides parts of itself all over.
TriangleMesh crumpled_sphere() {
  TriangleMesh mesh = make_sphere(4);
  const Values noise = test::random_values(mesh.vertex_count(), 1);
  for (Index i = 0; i < mesh.vertex_count(); ++i) {
    mesh.points[i] = (1 + 0.1 * noise[i]) * mesh.points[i];
  }
  return mesh;
}

RgbaImage picture_on(const Device& device, const TriangleMesh& mesh, const Camera& camera,
                     const Values& values, const Colouring& colouring) {
  const auto renderer = load_renderer(device, mesh);
  renderer->aim(camera);
  return renderer->draw(values, colouring);
}

class Pictures : public test::OnEachPath {
 protected:
  RgbaImage white_picture(const TriangleMesh& mesh, const Camera& camera) const {
    return picture_on(device(), mesh, camera, Values(mesh.points.size()), all_white);
  }
};
INSTANTIATE_TEST_SUITE_P(, Pictures,
                         testing::Values(test::StepPath{"Cpu"}, test::StepPath{"Gpu", true}),
                         testing::PrintToStringParamName());

TEST_P(Pictures, ShowALinearFieldFaceOnInTheTablesOwnColours) {
  const TriangleMesh plate = make_rectangle(64, 4, 2, 1);
  Values values;
  for (const Vec3& point : plate.points) {
    values.push_back(point.x + 64 * (4 - point.y));
  }
  // Pixel (x, y) has its centre at the value x + 64 y + 32.5.
  const RgbaImage image =
      picture_on(device(), plate, {{}, {32, 2, 0}, 1, 64, 4}, values, grey_levels(32.5, 287.5));
  for (int y = 0; y < 4; ++y) {
    for (int x = 0; x < 64; ++x) {
      // A pixel that a diagonal crosses is shaded up to 3/8 of its height off its centre.
      const bool is_crossed = (x % 32) / 8 == 3 - y;
      ASSERT_NEAR(pixel(image, x, y).red, x + 64 * y, is_crossed ? 24 : 0) << x << ", " << y;
      ASSERT_EQ(pixel(image, x, y).alpha, 255);
    }
  }
}

TEST_P(Pictures, ClampToTheRangeAndMarkMissingValues) {
  const TriangleMesh plate = make_rectangle(4, 1, 4, 1);
  const Values values{NAN, -5, -HUGE_VAL, 7, 7, NAN, -5, -5, 7, 7};
  const Camera camera{{}, {2, 0.5, 0}, 0.1, 40, 10};
  const RgbaImage image = picture_on(device(), plate, camera, values, grey_levels(0, 1));
  EXPECT_EQ(pixel(image, 4, 5).green, 255);
  EXPECT_EQ(pixel(image, 4, 5).red, 0);
  EXPECT_EQ(pixel(image, 5, 5).green, 0);
  EXPECT_EQ(pixel(image, 18, 8).green, 0);
  EXPECT_EQ(pixel(image, 35, 5).red, 255);
  EXPECT_NEAR(pixel(picture_on(device(), plate, camera, values, grey_levels(7, 7)), 35, 5).red,
              127.5, 0.5);
}

TEST_P(Pictures, CoverEachPixelByTheShareOfItsRaysThatHit) {
  std::mt19937 random(2);
  TriangleMesh mesh = crumpled_sphere();
  std::erase_if(mesh.triangles, [&](const Triangle& /*any*/) { return random() % 3 > 0; });
  const auto renderer = load_renderer(device(), mesh);
  for (const int samples : {1, 3, 4}) {
    Camera camera = frame_surface(mesh, view_from_angles(20, 35), 45, 37);
    camera.samples_across = samples;
    const auto [right, up] = camera.orientation;
    const Vec3 eye = camera.orientation.toward_eye();
    std::vector<Ray> rays;
    for (int y = 0; y < 37 * samples; ++y) {
      for (int x = 0; x < 45 * samples; ++x) {
        const Vec3 offset =
            ((x + 0.5) / samples - 22.5) * right - ((y + 0.5) / samples - 18.5) * up;
        rays.push_back({camera.target + camera.pixel_size * offset + 5 * eye, -eye});
      }
    }
    const std::vector<RayHit> hits = renderer->first_hits(rays);
    Values covered(std::size_t{45} * 37);
    for (int i = 0; i < count_of(hits); ++i) {
      covered[i / (45 * samples * samples) * 45 + i / samples % 45] +=
          hits[i].triangle == no_index ? 0 : 1;
    }
    renderer->aim(camera);
    const RgbaImage image = renderer->draw(Values(mesh.points.size()), all_white);
    for (std::size_t i = 0; i < covered.size(); ++i) {
      ASSERT_NEAR(image.pixels[i].alpha, 255 * covered[i] / (samples * samples), 0.5) << i;
    }
  }
}

TEST_P(Pictures, BlendANearOutlineWithWhatIsBehindInLinearLight) {
  // A white triangle covers the left quarter of pixel 1, before a black one.
  const TriangleMesh mesh{
      {{1.25, -99, 1}, {1.25, 99, 1}, {-99, 0, 1}, {-99, -99, 0}, {-99, 99, 0}, {99, 0, 0}},
      {{0, 1, 2}, {3, 4, 5}}};
  const RgbaImage image =
      picture_on(device(), mesh, {{}, {1.5, 0, 0}, 1, 3, 1}, {1, 1, 1, 0, 0, 0}, grey_levels(0, 1));
  EXPECT_EQ(pixel(image, 0, 0).red, 255);
  EXPECT_NEAR(pixel(image, 1, 0).red, 255 * (1.055 * std::pow(0.25, 1 / 2.4) - 0.055), 0.6);
  EXPECT_EQ(pixel(image, 2, 0).red, 0);
}

TEST_P(Pictures, ShadeACoarseSphereLikeAFineOneHoweverItIsWound) {
  const Camera camera{view_from_angles(10, 20), {}, 0.025, 48, 48};
  TriangleMesh coarse = make_sphere(2);
  for (std::size_t i = 0; i < coarse.triangles.size(); i += 3) {
    std::swap(coarse.triangles[i][0], coarse.triangles[i][1]);
  }
  const RgbaImage fine = white_picture(make_sphere(5), camera);
  // Its facets are up to 10 degrees off, which near the corners of this view would be 25 levels.
  EXPECT_LE(greatest_gap(white_picture(coarse, camera), fine), 8);
  EXPECT_GT(pixel(fine, 8, 8).red, pixel(fine, 39, 39).red + 30);
}

TEST_P(Pictures, KeepACreaseSharp) {
  TriangleMesh roof = make_rectangle(2, 1, 2, 1);
  roof.points[1].z = roof.points[4].z = 0.6;
  const RgbaImage image = white_picture(roof, {{}, {1, 0.5, 0}, 0.1, 20, 1});
  EXPECT_EQ(pixel(image, 0, 0).red, pixel(image, 9, 0).red);
  EXPECT_EQ(pixel(image, 10, 0).red, pixel(image, 19, 0).red);
  EXPECT_GT(pixel(image, 9, 0).red, pixel(image, 10, 0).red + 10);
}

TEST_P(Pictures, DoNotDependOnTheScaleOrThePlace) {
  const TriangleMesh mesh = crumpled_sphere();
  const auto framed = [&](double scale, const Vec3& shift) {
    TriangleMesh changed = mesh;
    for (Vec3& point : changed.points) {
      point = scale * point + shift;
    }
    return white_picture(changed, frame_surface(changed, view_from_angles(30, 10), 40, 40));
  };
  const RgbaImage expected = framed(1, {});
  EXPECT_LE(greatest_gap(framed(1e-9, {}), expected), 1);
  EXPECT_LE(greatest_gap(framed(10, {4e6, -3e6, 1e3}), expected), 1);
}

TEST_P(Pictures, ReadABackEndsFieldInPlace) {
  const TriangleMesh mesh = crumpled_sphere();
  const Camera camera = frame_surface(mesh, {}, 60, 50);
  const Values values = test::random_values(mesh.vertex_count(), 3);
  const RgbaImage expected = picture_on(device(), mesh, camera, values, red_to_blue);
  const test::Network network(mesh, 4);
  const auto renderer =
      load_fixed_view(device(), mesh, camera, Shading::smooth, network.order.row_of_vertex);
  for (const Precision precision : {Precision::float64, Precision::float32}) {
    const auto backend = device().load(network.packed, precision, StepKernel::plain);
    EXPECT_LE(greatest_gap(renderer->draw(network.upload(*backend, values), red_to_blue), expected),
              precision == Precision::float64 ? 0 : 1);
  }
}

RgbaImage busy_picture(const Device& device) {
  const TriangleMesh mesh = crumpled_sphere();
  return picture_on(device, mesh, frame_surface(mesh, view_from_angles(-70, 15), 203, 151),
                    test::random_values(mesh.vertex_count(), 5), red_to_blue);
}

TEST(PicturesOnThreads, AreTheSame) {
  const auto on_threads = [](int count) {
    const CallScope threads(count);
    return busy_picture(*open_cpu());
  };
  EXPECT_EQ(greatest_gap(on_threads(7), on_threads(1)), 0);
}

using PicturesOnGpu = test::OnGpu;

// Both take the same steps in the same arithmetic, though in bundles of different widths.
TEST_F(PicturesOnGpu, EqualTheCpus) {
  EXPECT_EQ(greatest_gap(busy_picture(gpu()), busy_picture(*open_cpu())), 0);
}

}  // namespace
}  // namespace surfheat
