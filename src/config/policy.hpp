#pragma once

// A key's policy says what every command does with it. No other code keeps a list of keys: it asks their policies.
namespace heed {

/// What `heed train --resume` does when the key differs from the paused run's.
enum class Resume {
  /// The change is refused, because the checkpoint could not follow it.
  fixed,
  /// The change is logged, and holds from the next step.
  may_change,
  /// The change passes in silence. The key is a path, and what the file holds is checked by its fingerprint or was
  /// copied to the model folder.
  may_move,
  /// The run's own value stays, because training wrote it.
  recorded,
};

/// Where the value comes from when `training.init_from` names a base model.
enum class FineTune {
  /// It is the base model's. Another value is refused, because the weights would not fit it.
  must_match,
  /// It is the base model's. Another value is ignored with a warning.
  keeps_base,
  /// It is the base model's unless the user gives one.
  base_is_default,
  /// The base model plays no part.
  own,
};

/// What happens when `--set` or a config gives the key to a command that uses a trained model.
enum class Override { applies, ignored, refused };

/// Whether the value is hashed into the name by which `heed compare` finds a finished run.
enum class Identity {
  counts,
  left_out,
  /// It is hashed, but changes only what a run writes down, so systems that differ in nothing else are the same.
  name_only,
};

/// The part that the key plays in fitting other keys' defaults.
enum class Role {
  none,
  /// It is one of the limits that end a run. They are replaced together, and 0 means that one is not set.
  budget,
  /// It is part of the model's size. If the user gives it, no part of the size is fitted.
  size,
  /// It may name layers. If it names anything, the size is not fitted, because those layers could vanish.
  names_layers,
};

/// Which values `heed export` accepts. A key that the model does not use is never in the way.
enum class Export {
  /// The key has no bearing on the exported model.
  no_effect,
  /// The exporter writes the key's number out. A choice cannot have this policy, since its list of names may grow.
  any_value,
  /// Only the values that the declaration lists with Key::exportable() are accepted. Without such a list, only the
  /// key's fixed default is, so a new key bars the export of no model that leaves it alone.
  listed_values,
};

/// It has no default, so whoever declares a key must decide each point, or pick one of the policies below.
struct Policy {
  constexpr Policy(Resume on_resume, FineTune on_fine_tune, Override on_override, Identity in_identity, Role in_fitting,
                   Export on_export)
      : resume(on_resume),
        fine_tune(on_fine_tune),
        overriding(on_override),
        identity(in_identity),
        role(in_fitting),
        exporting(on_export) {}

  constexpr Policy with(Resume other) const { return {other, fine_tune, overriding, identity, role, exporting}; }
  constexpr Policy with(FineTune other) const { return {resume, other, overriding, identity, role, exporting}; }
  constexpr Policy with(Identity other) const { return {resume, fine_tune, overriding, other, role, exporting}; }
  constexpr Policy with(Role other) const { return {resume, fine_tune, overriding, identity, other, exporting}; }
  constexpr Policy with(Export other) const { return {resume, fine_tune, overriding, identity, role, other}; }

  Resume resume;
  FineTune fine_tune;
  Override overriding;
  Identity identity;
  Role role;
  Export exporting;
};

namespace policy {

/// The key decides what the weights are, or what they compute.
inline constexpr Policy architecture{Resume::fixed,    FineTune::must_match, Override::refused,
                                     Identity::counts, Role::none,           Export::listed_values};
/// The key is a width, a depth or a number of heads.
inline constexpr Policy model_size = architecture.with(Role::size).with(Export::any_value);
/// The key decides how text is cut into pieces.
inline constexpr Policy units = architecture.with(FineTune::keeps_base);
/// The key disturbs the model while it trains, and does nothing when it translates.
inline constexpr Policy noise{Resume::may_change, FineTune::base_is_default, Override::refused, Identity::counts,
                              Role::none,         Export::no_effect};
/// The key steers training, and a trained model has no more use for it.
inline constexpr Policy training{Resume::may_change, FineTune::own, Override::ignored,
                                 Identity::counts,   Role::none,    Export::no_effect};
/// The key says how a model is used, so any command may set it.
inline constexpr Policy usage{Resume::may_change, FineTune::base_is_default, Override::applies, Identity::counts,
                              Role::none,         Export::no_effect};

/// Returns `policy` for a key that names files. A project may move, so its paths are no part of a run.
constexpr Policy path_of(const Policy& policy) { return policy.with(Resume::may_move).with(Identity::left_out); }

}  // namespace policy
}  // namespace heed
