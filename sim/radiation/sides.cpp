#include "sim/radiation/sides.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/errors.hpp"

namespace surfheat {
namespace {

/// Covers that add up to more than this overlap, and do not just meet at an outline.
constexpr float full_cover = 1.01F;
/// A share of a view that changes no result.
constexpr double slight_view = 2e-3;

bool is_same_sun(const Sun& a, const Sun& b) {
  return a.flux.is_like(b.flux) && std::ranges::equal(a.direction, b.direction, &Value::is_like);
}

std::uint8_t named_sides(const Condition& condition) {
  return condition.sides == 2                ? Claim::front | Claim::back
         : !condition.side                   ? 0
         : condition.side == WallSide::front ? Claim::front
                                             : Claim::back;
}

Buckets<Claim> list_claims(const Domain& domain, const Problem& problem,
                           const std::vector<Index>& conditions) {
  return {domain.mesh().triangle_count(), [&](const auto& put) {
            for (const Index index : conditions) {
              const Region& region = *domain.find_region(problem.conditions[index].region);
              const std::uint8_t sides = named_sides(problem.conditions[index]);
              for (const Index triangle : region.triangles) {
                if (region.part_of(triangle) == nullptr) {
                  put(triangle, Claim{index, 1, sides});
                }
              }
              for (const RegionPart& part : region.parts) {
                put(part.triangle, Claim{index, static_cast<float>(part.cover.mean()), sides});
              }
            }
          }};
}

template <class Test>
float cover_of(std::span<const Claim> claims, const Test& test) {
  float sum = 0;
  for (const Claim& claim : claims) {
    sum += test(claim) ? claim.cover : 0;
  }
  return sum;
}

/// The others whose side, if they name it, leaves the opposite one to the band.
std::vector<Index> rivals_of(const Domain& domain, const Problem& problem,
                             const std::vector<Index>& band) {
  return indices_where(count_of(problem.conditions), [&](Index i) {
    const Condition& other = problem.conditions[i];
    const bool is_thermal = !problem.conditions[band.front()].sun;
    return other.side && domain.find_region(other.region) != nullptr &&
           (other.type == ConditionType::fixed ||
            (is_thermal && other.type == ConditionType::radiation && !other.exchanges));
  });
}

enum Taken : unsigned { outside = 1, inside = 2, open_front = 4, open_back = 8 };

std::string side_note(const Condition& condition, unsigned taken) {
  std::vector<std::string> places;
  const auto add = [&](unsigned which, const char* words) {
    if ((taken & which) != 0) {
      places.emplace_back(words);
    }
  };
  add(outside, "the outside of a closed part");
  add(inside, "the inside of a closed part");
  add(open_front, "the front of an open sheet");
  add(open_back, "the back of an open sheet");
  return fmt::format(R"(condition "{}" names no side, so it takes {}; `side` or sides = 2 chooses)",
                     condition.name, fmt::join(places, " and "));
}

constexpr std::uint8_t both_sides = Claim::front | Claim::back;

/// What decides the sides on one shell.
struct Outlook {
  bool is_closed;
  std::uint8_t outer;
  /// Whether it is open, and both sides see about as much of it.
  bool is_even;
  bool sees_anything;

  /// For a note. None where it makes no difference.
  unsigned name_for(std::uint8_t side) const {
    if (!sees_anything) {
      return 0;
    }
    return is_closed ? (side == outer ? outside : inside)
                     : (side == Claim::back ? open_back : open_front);
  }
};

class SideChooser {
 public:
  SideChooser(const SceneCover& cover, const Problem& problem, const std::vector<Index>& band)
      : cover_(cover),
        problem_(problem),
        shells_(cover.scene.traced().sheets().shells),
        views_(cover.scene.side_views()),
        rivals_(list_claims(cover.domain, problem, rivals_of(cover.domain, problem, band))),
        taken_(problem.conditions.size()) {}

  void choose(Index triangle, std::span<Claim> claims) {
    const Outlook outlook = outlook_of(triangle);
    const bool matters = !claims.empty() && (outlook.sees_anything ||
                                             problem_.conditions[claims.front().condition].sun);
    const bool is_pair =
        cover_of(claims, [](const Claim& each) { return each.sides == 0; }) > full_cover;
    const Claim* partner = nullptr;
    for (Claim& claim : claims) {
      if (claim.sides != 0) {
        continue;
      }
      const std::uint8_t free = free_sides(triangle, claims, claim);
      const bool is_left_to_choose = !is_pair && free == both_sides;
      if (problem_.is_solid ||
          (problem_.conditions[claim.condition].takes_any_side && is_left_to_choose)) {
        claim.sides = outlook.is_closed ? outlook.outer : free;
        continue;
      }
      claim.sides = free == Claim::front || free == Claim::back ? free : outlook.outer;
      if (matters && is_pair && partner != nullptr && !are_alike(*partner, claim)) {
        refuse_pair(triangle, *partner, claim);
      }
      if (matters && is_left_to_choose && outlook.is_even) {
        refuse_even(triangle, claim);
      }
      partner = &claim;
      taken_[claim.condition] |= outlook.name_for(claim.sides);
    }
    if (matters) {
      refuse_overlap(triangle, claims);
    }
  }

  void add_notes(std::vector<std::string>& notes) const {
    for (std::size_t i = 0; i < taken_.size(); ++i) {
      if (taken_[i] != 0) {
        notes.push_back(side_note(problem_.conditions[i], taken_[i]));
      }
    }
  }

 private:
  Outlook outlook_of(Index triangle) const {
    const Index index = shells_.of_triangle[cover_.faces[triangle] / 2];
    const auto [front, back] = views_[index];
    const bool sees_anything = std::max(front.of_anything, back.of_anything) > slight_view;
    if (const Shell& shell = shells_.list[index]; shell.closed || problem_.is_solid) {
      // A shell that is wound as a cavity has its front inside.
      return {true, shell.volume < 0 && !problem_.is_solid ? Claim::back : Claim::front, false,
              sees_anything};
    }
    const double doubt = slight_view / 2 + 0.15 * std::max(front.of_itself, back.of_itself);
    return {false, front.of_itself <= back.of_itself ? Claim::front : Claim::back,
            std::abs(front.of_itself - back.of_itself) < doubt, sees_anything};
  }

  std::uint8_t free_sides(Index triangle, std::span<const Claim> claims, const Claim& own) const {
    const auto is_free = [&](bool is_back) {
      const auto holds = [&](const Claim& each) { return each.has(is_back); };
      return own.cover + std::max(cover_of(claims, holds), cover_of(rivals_[triangle], holds)) <=
             full_cover;
    };
    return static_cast<std::uint8_t>((is_free(false) ? Claim::front : 0) |
                                     (is_free(true) ? Claim::back : 0));
  }

  bool are_alike(const Claim& first, const Claim& second) const {
    const Condition& a = problem_.conditions[first.condition];
    const Condition& b = problem_.conditions[second.condition];
    return a.value.is_like(b.value) && a.ambient.is_like(b.ambient);
  }

  /// Where the triangle is, and which way its front faces.
  std::string place_of(Index triangle) const {
    const Vec3 normal = cover_.scene.traced().tree()->normal_of(cover_.face_under(triangle, false));
    const auto rounded = [](double part) { return std::round(100 * part) / 100 + 0.0; };
    return fmt::format("at {}, the front faces towards {}",
                       point_text(triangle_centroid(cover_.domain.mesh().corners(triangle))),
                       point_text({rounded(normal.x), rounded(normal.y), rounded(normal.z)}));
  }

  [[noreturn]] static void refuse(const Claim& claim, const std::string& cause) {
    throw SettingError(fmt::format("conditions.{}", claim.condition), cause);
  }

  [[noreturn]] void refuse_pair(Index triangle, const Claim& first, const Claim& second) const {
    refuse(
        second,
        fmt::format(
            R"("{}" and "{}" act on the same faces and name no side, and it matters which is on which. )"
            R"(Give one side = "front" or "back"; {})",
            problem_.conditions[first.condition].name, problem_.conditions[second.condition].name,
            place_of(triangle)));
  }

  [[noreturn]] void refuse_even(Index triangle, const Claim& claim) const {
    refuse(
        claim,
        fmt::format(R"("{}" is on one side of a sheet that has no outside, and it matters which. )"
                    R"(Give side = "front" or "back", or sides = 2; {})",
                    problem_.conditions[claim.condition].name, place_of(triangle)));
  }

  void refuse_overlap(Index triangle, std::span<const Claim> claims) const {
    for (const bool is_back : {false, true}) {
      const auto holds = [&](const Claim& each) { return each.has(is_back); };
      if (cover_of(claims, holds) > full_cover) {
        const Claim& first = *std::ranges::find_if(claims, holds);
        const Claim& last = *std::find_if(claims.rbegin(), claims.rend(), holds);
        const Condition& condition = problem_.conditions[last.condition];
        refuse(
            last,
            fmt::format(
                R"("{}" and "{}" act on the same side of some faces, which can have only one {}. )"
                "Take one region out of the other with `except`, or name their sides; {}",
                problem_.conditions[first.condition].name, condition.name,
                condition.sun ? "absorptivity" : "emissivity", place_of(triangle)));
      }
    }
  }

  const SceneCover& cover_;
  const Problem& problem_;
  const Shells& shells_;
  const std::vector<std::array<SideView, 2>>& views_;
  Buckets<Claim> rivals_;
  /// By condition.
  std::vector<unsigned> taken_;
};

}  // namespace

std::vector<std::vector<Index>> find_bands(const Domain& domain, const Problem& problem) {
  std::vector<std::vector<Index>> bands;
  for (Index i = 0; i < count_of(problem.conditions); ++i) {
    const Condition& condition = problem.conditions[i];
    if (!looks_around(condition) || !domain.find_region(condition.region)->has_area()) {
      continue;
    }
    const auto band = std::ranges::find_if(bands, [&](const std::vector<Index>& each) {
      const std::optional<Sun>& sun = problem.conditions[each.front()].sun;
      return sun && condition.sun ? is_same_sun(*sun, *condition.sun) : !sun && !condition.sun;
    });
    (band == bands.end() ? bands.emplace_back() : *band).push_back(i);
  }
  return bands;
}

Buckets<Claim> choose_sides(const SceneCover& cover, const Problem& problem,
                            const std::vector<Index>& band, std::vector<std::string>& notes) {
  Buckets<Claim> claims = list_claims(cover.domain, problem, band);
  SideChooser chooser(cover, problem, band);
  // In order, so that a refusal always names the same place.
  for (Index triangle = 0; triangle < claims.key_count(); ++triangle) {
    chooser.choose(triangle, claims[triangle]);
  }
  chooser.add_notes(notes);
  return claims;
}

bool is_in_the_open(const Domain& domain, const Problem& problem, const std::vector<Index>& band,
                    std::vector<std::string>& notes) {
  const TriangleMesh& mesh = domain.mesh();
  if (problem.conditions[band.front()].sun || is_flat(mesh)) {
    return !problem.conditions[band.front()].sun;
  }
  const auto is_inside = [&](Index i) {
    return (named_sides(problem.conditions[i]) & Claim::back) != 0;
  };
  if (std::ranges::any_of(band, is_inside) || !rivals_of(domain, problem, band).empty() ||
      !is_convex(mesh)) {
    return false;
  }
  if (band.size() > 1) {
    const Buckets<Claim> claims = list_claims(domain, problem, band);
    if (parallel_any(mesh.triangle_count(), [&](Index i) {
          return cover_of(claims[i], [](const Claim& /*each*/) { return true; }) > full_cover;
        })) {
      return false;
    }
  }
  for (const Index i : band) {
    if (!problem.conditions[i].side && !problem.is_solid) {
      notes.push_back(side_note(problem.conditions[i], outside));
    }
  }
  return true;
}

}  // namespace surfheat
