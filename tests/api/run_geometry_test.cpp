#include "api/run/run_geometry.hpp"

#include "core/call_scope.hpp"
#include "io/image/image_file.hpp"
#include "mesh/mask/phantoms.hpp"
#include "mesh/octree_builder.hpp"
#include "mesh/shapes.hpp"
#include "tests/io/config/config_fixture.hpp"
#include "tests/support/devices.hpp"

namespace surfheat {
namespace {

class RunGeometryOnGpu : public test::ConfigTest {
 protected:
  void SetUp() override { test::open_gpu_or_skip(gpu); }

  std::unique_ptr<Device> gpu;
};

TEST_F(RunGeometryOnGpu, LeavesAMeshThereOnlyIfItIsTheRunsOwn) {
  write_image(folder / "mask.nrrd", make_gyroid_phantom(64, 24));
  const std::string text = R"(
    [geometry]
    file = "mask.nrrd"
    [regions]
    cap = { where = "z > 50" }
    [material]
    diffusivity = 1e-6
    [initial]
    temperature = 1
    [time]
    end = 1)";
  for (const auto& [setting, stays] : {std::pair{"geometry.smooth=true", true},
                                       {"geometry.open=true", true},
                                       {"geometry.components=largest", true},
                                       {"geometry.space=ras", false},
                                       {"geometry.max_edge=0.9", false},
                                       {"geometry.join_tolerance=0.3", false},
                                       {R"(geometry.remove=["cap"])", false}}) {
    Config config = read(text, {setting});
    PendingDevice device(BackendChoice::cuda);
    device.wait();
    MirroredMesh on_gpu;
    const TriangleMesh mesh = load_geometry(config, device, notices, &on_gpu).surface.mesh;
    EXPECT_EQ(on_gpu.points.is_on_gpu(), stays) << setting;
    const TriangleMesh kept = on_gpu.to_host();
    EXPECT_EQ(kept.points == mesh.points && kept.triangles == mesh.triangles, stays) << setting;
  }
}

TEST_F(RunGeometryOnGpu, SaysSoWhenTheHostMustBuildAnOctree) {
  struct Listener final : Context {
    void note(const std::string& message) override { text += message; }

    std::string text;
  } listener;
  const CallScope scope(listener);
  const TriangleMesh sphere = make_sphere(8);
  constexpr std::size_t left = 8 << 20;
  const GpuBlock taken(*gpu->processor().gpu, gpu->free_memory().value() - left);
  EXPECT_EQ(build_octree(sphere, gpu->processor()).triangles.size(), sphere.triangles.size());
  EXPECT_NE(listener.text.find("so the host does it"), std::string::npos) << listener.text;
}

}  // namespace
}  // namespace surfheat
