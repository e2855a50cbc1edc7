#pragma once

#include "base/json_field.h"
#include "runtime/odds.h"

namespace qs::chats {

/// A reply's odds are many times its text and seldom looked at, so a message keeps them packed, as CBOR.
std::vector<uint8_t> packOdds(std::span<const runtime::TokenOdds> odds);
/// Gives none for bytes that are not the odds of a text this long.
std::vector<runtime::TokenOdds> unpackOdds(std::span<const uint8_t> packed, size_t textBytes);

/// The same list as JSON.
nlohmann::json oddsJson(std::span<const runtime::TokenOdds> odds);
/// Throws an Error that names the field.
std::vector<runtime::TokenOdds> readOdds(const Field& list, size_t textBytes);

}  // namespace qs::chats
