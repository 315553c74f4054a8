#include <fmt/core.h>

#include <algorithm>

#include "io/config/keys.hpp"
#include "io/config/quantities.hpp"
#include "io/config/sections.hpp"

namespace surfheat::config {
namespace {

Contact read_contact(const Setting& table, const Context& context) {
  Contact contact;
  const Setting between = table.required("between", R"(two regions, as ["lid", "rim"])");
  const std::vector<Setting> sides = between.items();
  if (sides.size() != 2) {
    between.expected(R"(two regions, as ["lid", "rim"])");
  }
  contact.between = {read_region_name(sides[0], context), read_region_name(sides[1], context)};
  if (contact.between[0] == contact.between[1]) {
    between.fail("expected two different regions");
  }
  if (const auto resistance = find_one_of(table, {"conductance", "total"})) {
    if (!context.problem.material.is_thermal) {
      resistance->fail(
          "this moves watts, so [material] needs conductivity, density and specific_heat, and "
          "for a shell thickness. With a diffusivity alone, a contact is bonded");
    }
    const bool is_total = resistance->node().name == "total";
    (is_total ? contact.total : contact.conductance) =
        read_positive_quantity(*resistance, is_total ? "W/K" : "W/(m^2 K)");
  }
  if (const auto gap = table.find("gap")) {
    contact.gap = gap->number();
    if (contact.gap < 0) {
      gap->expected("a length of 0 or more, in the geometry's unit");
    }
  }
  return contact;
}

}  // namespace

std::vector<Contact> read_contacts(const Setting& list, const Context& context) {
  std::vector<Contact> contacts;
  for (const Setting& table : list.children()) {
    const Setting name = table.with_default("name", fmt::format("contact{}", contacts.size()));
    if (std::ranges::count(contacts, name.text(), &Contact::name) > 0 ||
        std::ranges::count(context.problem.conditions, name.text(), &Condition::name) > 0) {
      name.fail(fmt::format(
          "there is already a contact or a condition named \"{}\": give each its own name",
          name.text()));
    }
    contacts.push_back(read_contact(table, context));
    contacts.back().name = name.text();
  }
  return contacts;
}

}  // namespace surfheat::config
