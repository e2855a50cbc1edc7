#include "chats/packed_odds.h"

#include <nlohmann/json.hpp>

namespace qs::chats {
namespace {

using nlohmann::json;
using runtime::TokenOdds;

std::optional<std::vector<TokenOdds>> fromJson(const json& list, size_t textBytes) try {
    const auto isProbability = [](float value) { return value >= 0 && value <= 1; };
    std::vector<TokenOdds> all;
    uint32_t reached = 0;
    for (const json& each : list) {
        TokenOdds& odds = all.emplace_back(TokenOdds{each.at(0), each.at(1), each.at(2), each.at(3)});
        if (odds.begin < reached || odds.end < odds.begin || odds.end > textBytes) return std::nullopt;
        if (!isProbability(odds.probability)) return std::nullopt;
        reached = odds.end;
        for (const json& other : each.at(4)) {
            const bool ends = other.at(2).is_null();
            odds.alternatives.push_back({other.at(0), other.at(1), ends ? "" : other.at(2), ends});
            if (!isProbability(odds.alternatives.back().probability)) return std::nullopt;
        }
    }
    return all;
} catch (const json::exception&) {
    return std::nullopt;
}

}  // namespace

json oddsJson(std::span<const TokenOdds> odds) {
    json list = json::array();
    for (const TokenOdds& each : odds) {
        json others = json::array();
        for (const runtime::Alternative& other : each.alternatives)
            others.push_back(
                json::array({other.token, other.probability, other.endsReply ? json() : json(other.text)}));
        list.push_back(json::array({each.token, each.probability, each.begin, each.end, std::move(others)}));
    }
    return list;
}

std::vector<TokenOdds> readOdds(const Field& list, size_t textBytes) {
    if (!list.present()) return {};
    auto odds = fromJson(list.json(), textBytes);
    if (!odds) list.refuse();
    return std::move(*odds);
}

std::vector<uint8_t> packOdds(std::span<const TokenOdds> odds) {
    return odds.empty() ? std::vector<uint8_t>() : json::to_cbor(oddsJson(odds));
}

std::vector<TokenOdds> unpackOdds(std::span<const uint8_t> packed, size_t textBytes) {
    const json list = json::from_cbor(packed.begin(), packed.end(), true, false);
    return list.is_array() ? fromJson(list, textBytes).value_or(std::vector<TokenOdds>())
                           : std::vector<TokenOdds>();
}

}  // namespace qs::chats
