#include "bench/radiation/embree_caster.hpp"

#ifdef SURFHEAT_HAS_EMBREE
#include <embree3/rtcore.h>
#endif

namespace surfheat::bench {

#ifdef SURFHEAT_HAS_EMBREE
namespace {

class EmbreeCaster final : public rays::RayCaster {
 public:
  explicit EmbreeCaster(const TracedSheets& traced) : tree_(*traced.tree()) {
    const TriangleMesh& mesh = traced.sheets().mesh;
    RTCGeometry geometry = rtcNewGeometry(device_.get(), RTC_GEOMETRY_TYPE_TRIANGLE);
    auto* points = static_cast<rays::Float3*>(
        rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                sizeof(rays::Float3), mesh.points.size()));
    parallel_for(mesh.vertex_count(),
                 [&](Index i) { points[i] = rays::narrowed(tree_.own_point(mesh.points[i])); });
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               mesh.triangles.data(), 0, sizeof(Triangle), mesh.triangles.size());
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene_.get(), geometry);
    rtcReleaseGeometry(geometry);
    // As ours is, it must be watertight.
    rtcSetSceneFlags(scene_.get(), RTC_SCENE_FLAG_ROBUST);
    rtcCommitScene(scene_.get());
  }

  void load(const rays::Emitters& emitters) override { emitters_ = &emitters; }

  void cast() override {
    const rays::Emitters& emitters = *emitters_;
    targets_.resize(emitters.ray_count());
    const auto cast_one = [&](Index i) {
      const rays::Emitter& emitter = emitters.list[emitters.of_bundle[i / rays::bundle_rays]];
      const auto [origin, way] = emitters.view_on_host().ray(emitter, i - emitter.first_ray);
      RTCRayHit query{
          {origin.x, origin.y, origin.z, 0, way.x, way.y, way.z, 0, HUGE_VALF, ~0U, 0, 0}, {}};
      query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
      RTCIntersectContext context;
      rtcInitIntersectContext(&context);
      rtcIntersect1(scene_.get(), &context, &query);
      const auto triangle = static_cast<Index>(query.hit.primID);
      targets_[i] = query.hit.geomID == RTC_INVALID_GEOMETRY_ID
                        ? rays::in_the_sky
                        : rays::face_of(triangle, inner(tree_.normals[triangle], way) > 0);
    };
    parallel_for(emitters.ray_count(), cast_one, 512);
  }

  void wait() override {}
  const Index* targets() override { return targets_.data(); }

 private:
  const rays::RayTree& tree_;
  std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device_{rtcNewDevice(nullptr),
                                                            rtcReleaseDevice};
  std::unique_ptr<RTCSceneTy, void (*)(RTCScene)> scene_{rtcNewScene(device_.get()),
                                                         rtcReleaseScene};
  const rays::Emitters* emitters_ = nullptr;
  RawVector<Index> targets_;
};

}  // namespace

std::unique_ptr<rays::RayCaster> make_embree_caster(const TracedSheets& traced) {
  return std::make_unique<EmbreeCaster>(traced);
}
#else
std::unique_ptr<rays::RayCaster> make_embree_caster(const TracedSheets& /*traced*/) {
  return nullptr;
}
#endif

}  // namespace surfheat::bench
