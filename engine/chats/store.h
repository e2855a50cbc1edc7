#pragma once

#include <filesystem>
#include <memory>

#include "chats/conversation.h"

namespace qs::chats {

class StoreFile;

/// A line of the history.
struct Listing {
    Id id = 0;
    std::string title;
    Time changed = 0;
    Id match = 0;  ///< In a search: a message that holds the first word, if one does.
    std::string matchText = {};
};

/// $XDG_DATA_HOME/quantscope/chats.sqlite.
std::filesystem::path defaultStorePath();

/// The user's chats, presets and unsent message. Use it from one thread at a time; any number of stores may
/// share a file. Each call is all or nothing, and throws an Error that names the cause.
class Store {
public:
    explicit Store(const std::filesystem::path& path = defaultStorePath());
    ~Store();

    /// Newest first, here and in a search. See word_index.h for what matches.
    std::vector<Listing> list();
    std::vector<Listing> search(std::string_view query, size_t most);
    Conversation load(Id id);

    /// False, with nothing written, if the changes are not whole and the chat is no longer there.
    bool save(const Changes& changes, const std::optional<Draft>& draft = {});
    void add(std::span<const Conversation> chats);
    void rename(Id id, const std::string& title);

    /// A deleted chat is hidden until it is brought back or erased.
    void setDeleted(Id id, bool deleted);
    /// Erases those that this store deleted, and any that were deleted over a day ago, leaving no trace.
    void eraseDeleted();

    std::map<std::string, Settings> presets();
    /// Without settings, removes it.
    void setPreset(const std::string& name, const std::optional<Settings>& settings);

    Draft draft();
    void setDraft(const Draft& draft);

    /// Says, once, that the file was damaged and has been set aside; else empty.
    std::string takeNotice();

private:
    std::unique_ptr<StoreFile> file_;
    std::set<Id> deletedHere_;
};

}  // namespace qs::chats
