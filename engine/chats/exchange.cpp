#include "chats/exchange.h"

#include <nlohmann/json.hpp>

#include "base/mapped_file.h"
#include "base/units.h"
#include "chats/packed_odds.h"
#include "chats/record_json.h"

namespace qs::chats {
namespace {

constexpr const char* formatName = "quantscope-chats";
constexpr int formatVersion = 1;

Conversation readChat(const Field& chat) {
    Header header{newId(), chat["title"].string(), readTime(chat["changed"])};
    readDetails(chat, header);
    std::vector<Message> messages;
    const auto idAt = [&](const Field& index) -> Id {
        if (!index.present()) return 0;
        if (messages.empty()) index.refuse();
        return messages[index.integer(0, messages.size() - 1)].id;
    };
    for (const Field& item : chat["messages"].items()) {
        Message message{.id = newId(), .parent = idAt(item["parent"]), .text = item["text"].string()};
        readDetails(item, message);
        message.odds = packOdds(readOdds(item["odds"], message.text.size()));
        messages.push_back(std::move(message));
    }
    header.leaf = idAt(chat["shown"]);
    return {std::move(header), std::move(messages)};
}

}  // namespace

JsonExport::JsonExport(const std::filesystem::path& path) : file_(path) {
    file_.write(fmt::format(R"({{"format":"{}","version":{},"chats":[)", formatName, formatVersion));
}

void JsonExport::add(const Conversation& chat) {
    Json whole = {{"title", chat.header.title}, {"changed", chat.header.changed}};
    whole.update(detailsOf(chat.header));
    Json messages = Json::array();
    std::map<Id, Json> places = {{0, nullptr}};
    for (const auto& [id, message] : chat.messages()) {
        places[id] = messages.size();
        Json& entry = messages.emplace_back(Json{{"parent", places[message.parent]}, {"text", message.text}});
        entry.update(detailsOf(message));
        if (!message.odds.empty()) entry["odds"] = oddsJson(unpackOdds(message.odds, message.text.size()));
    }
    whole["shown"] = places[chat.header.leaf];
    whole["messages"] = std::move(messages);
    file_.write(std::exchange(first_, false) ? "\n" : ",\n");
    file_.write(dumpJson(whole));
}

void JsonExport::commit() {
    file_.write("\n]}\n");
    file_.commit();
}

std::vector<Conversation> importChats(const std::filesystem::path& path) {
    const std::string name = path.filename().string();
    const MappedFile file(path);
    if (file.text().size() > maxImportBytes)
        throw Error("{} is larger than the limit of {}.", name, formatBytes(maxImportBytes));
    std::vector<Conversation> chats;
    // Held back, as a foreign or newer format is the better explanation.
    std::exception_ptr fault;
    const auto add = [&](nlohmann::json chat) {
        try {
            if (!fault)
                chats.push_back(
                    readChat(Field::of(std::move(chat), name, fmt::format("chats.{}", chats.size()))));
        } catch (const Error&) {
            fault = std::current_exception();
        }
    };
    const Field document = Field::of(parseJsonList(file.text(), name, "chats", add), name);
    file.throwIfChanged();
    if (!document["format"].isString() || document["format"].string() != formatName)
        throw Error("{} is not a file of chats that Quantscope exported.", name);
    if (document["version"].integer(1, INT32_MAX) > formatVersion)
        throw Error("{} was exported by a newer Quantscope. Update this one to import it.", name);
    if (fault) std::rethrow_exception(fault);
    // What is left of the list was no object.
    if (!document["chats"].items().empty()) document["chats"].refuse();
    return chats;
}

}  // namespace qs::chats
