#include "chats/store.h"

#include <SQLiteCpp/Database.h>

#include <thread>

#include "base/mapped_file.h"
#include "chats/samples.h"
#include "chats/schema.h"
#include "support/full_disk.h"
#include "support/support.h"

using namespace qs;
using namespace qs::chats;
using namespace qs::test;
namespace fs = std::filesystem;

namespace {

Id add(Store& store, Conversation chat) {
    store.save(chat.takeChanges());
    return chat.header.id;
}

QStringList titles(const std::vector<Listing>& chats) {
    QStringList all;
    for (const Listing& chat : chats) all << QString::fromStdString(chat.title);
    return all;
}

std::vector<fs::path> setAside(const Scratch& folder) {
    std::vector<fs::path> found;
    for (const fs::path& path : fs::directory_iterator(folder.path())) {
        if (path.string().find("damaged") != std::string::npos) found.push_back(path);
    }
    return found;
}

}  // namespace

class StoreTest : public QObject {
    Q_OBJECT
    std::optional<Scratch> folder_;
    fs::path path_;

private slots:
    void init() { path_ = folder_.emplace() / "chats.sqlite"; }

    void aChatComesBackWholeAndIsPrivate() {
        const Conversation chat = fullChat();
        Store(path_).add({&chat, 1});
        Store(path_).setPreset("Terse", chat.header.settings);
        Store(path_).setDraft({"Half", {{"a", "b"}}});
        Store store(path_);
        QVERIFY(sameChat(chat, store.load(chat.header.id)));
        QVERIFY(store.presets().at("Terse") == chat.header.settings);
        QVERIFY(store.draft() == (Draft{"Half", {{"a", "b"}}}));
        QCOMPARE(fs::status(path_).permissions(), fs::perms::owner_read | fs::perms::owner_write);
    }

    void aVersion1StoreOpensWhole() {
        SQLite::Database(path_.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE)
            .exec(readFile(testFile("chats/version1.sql")));
        Store store(path_);
        QVERIFY(sameChat(fullChat(), store.load(store.list().at(0).id)));
        QVERIFY(store.presets().at("Terse") == fullChat().header.settings);
        QCOMPARE(store.draft().text, "Half");
        QCOMPARE(store.search("yes", 9).size(), 1U);
    }

    void migrationsApplyAllOrNoneAndNeverBackwards() {
        const Id id = [&] {
            Store store(path_);
            return add(store, chatOf("Old", {"a"}));
        }();
        SQLite::Database database(path_.string(), SQLite::OPEN_READWRITE);
        std::vector<const char*> steps(migrations().begin(), migrations().end());
        steps.insert(steps.end(), {"ALTER TABLE chats ADD pinned", "nonsense"});
        QVERIFY_THROWS_EXCEPTION(SQLite::Exception, migrate(database, steps));
        QCOMPARE(Store(path_).load(id).header.title, "Old");

        steps.pop_back();
        migrate(database, steps);
        QCOMPARE(database.execAndGet("SELECT title FROM chats WHERE pinned IS NULL").getString(), "Old");
        const std::string before = readFile(path_);
        QS_VERIFY_ERROR(Store(path_).setDraft({"x"}), "newer Quantscope");
        QCOMPARE(readFile(path_), before);
    }

    void searchFindsWordsAndReadsNoOperators() {
        Store store(path_);
        add(store, chatOf("Trip", {"A café in Lisbon?", "Try the Alfama."}));
        add(store, chatOf("Code", {"Is C++ NOT \"fast\"?", "東京タワーは高い"}));
        const auto found = [&](const char* query) { return titles(store.search(query, 10)); };
        for (const char* query : {"CAFE", "lisb", "alfama lisbon", "trip", "trip & try"})
            QCOMPARE(found(query), QStringList{"Trip"});
        for (const char* query : {"c++", "NOT", "\"fast", "京タ", "高い", "(fast*"})
            QCOMPARE(found(query), QStringList{"Code"});
        for (const char* query :
             {"lisbon fast", "lisbon OR fast", "text:lisbon", "%", "'; DROP TABLE chats", "京東"})
            QCOMPARE(found(query), QStringList());
        QCOMPARE(store.search("alfama", 10).at(0).matchText, "Try the Alfama.");

        store.rename(store.list().back().id, "Holiday");
        QCOMPARE(found("trip"), QStringList());
        QCOMPARE(found("holi"), QStringList{"Holiday"});
    }

    void aDeletedChatComesBackOrLeavesNoTrace() {
        Store store(path_);
        add(store, chatOf("Kept", {"plain"}));
        const Id id = add(store, chatOf("Gone", {"zyxsecret", "reply"}));
        store.setDeleted(id, true);
        QCOMPARE(titles(store.list()), QStringList{"Kept"});
        QVERIFY(store.search("zyxsecret", 9).empty());
        Store(path_).eraseDeleted();
        store.setDeleted(id, false);
        store.eraseDeleted();
        QCOMPARE(store.load(id).messages().size(), 2U);

        store.setDeleted(id, true);
        store.eraseDeleted();
        QS_VERIFY_ERROR(store.load(id), "no longer");
        for (const fs::path& file : fs::directory_iterator(folder_->path()))
            QCOMPARE(readFile(file).find("xsecret"), std::string::npos);
    }

    void twoCopiesWriteToOneChat() {
        constexpr int each = 40;
        const Id id = [&] {
            Store store(path_);
            return add(store, chatOf("Shared", {"start"}));
        }();
        const auto write = [&] {
            Store store(path_);
            Conversation chat = store.load(id);
            for (int turn = 0; turn < each; ++turn) {
                say(chat, Role::User, "more");
                store.save(chat.takeChanges());
            }
        };
        {
            const std::jthread other(write);
            write();
        }
        QCOMPARE(Store(path_).load(id).messages().size(), 1U + 2 * each);
        QCOMPARE(SQLite::Database(path_.string()).execAndGet("PRAGMA integrity_check").getString(), "ok");
    }

    void oneCopyDoesNotUndoAnothersWork() {
        Store first(path_);
        Store second(path_);
        const Id id = add(first, chatOf("Shared", {"a", "b"}));
        Conversation ours = first.load(id);
        Conversation theirs = second.load(id);
        say(theirs, Role::User, "c");
        second.save(theirs.takeChanges());
        second.rename(id, "Renamed");
        ours.remove(ours.header.leaf);
        first.save(ours.takeChanges());
        QCOMPARE(first.load(id).shownPath().size(), 3U);
        QCOMPARE(first.load(id).header.title, "Renamed");

        second.setDeleted(id, true);
        second.eraseDeleted();
        say(ours, Role::Assistant, "B");
        Changes changes = ours.takeChanges();
        QVERIFY(!first.save(changes));
        changes.isWhole = true;
        ours.markUnstored(changes);
        QVERIFY(first.save(ours.takeChanges()));
        QCOMPARE(second.load(id).shownPath().size(), 2U);
    }

    void aFullDiskLosesNothingAndStillReads() {
        Store store(path_);
        Conversation chat = store.load(add(store, chatOf("One", {"a"})));
        say(chat, Role::Assistant, "b");
        {
            const FullDisk full;
            const Changes changes = chat.takeChanges();
            QS_VERIFY_ERROR(store.save(changes), "is full");
            chat.markUnstored(changes);
            QCOMPARE(Store(path_).load(chat.header.id).messages().size(), 1U);
        }
        store.save(chat.takeChanges());
        QCOMPARE(store.load(chat.header.id).messages().size(), 2U);
        QVERIFY(setAside(*folder_).empty());
    }

    void aFileThatIsNoStoreIsSetAside() {
        const std::string junk(5000, 'x');
        folder_->write("chats.sqlite", junk);
        Store store(path_);
        add(store, chatOf("New", {"a"}));
        QCOMPARE(readFile(setAside(*folder_).at(0)), junk);
        QVERIFY(store.takeNotice().find(setAside(*folder_).at(0).string()) != std::string::npos);
        QCOMPARE(store.takeNotice(), "");
    }

    void whatIsWholeInADamagedStoreIsRecovered_data() {
        QTest::addColumn<bool>("cut");
        QTest::newRow("cut") << true;
        QTest::newRow("overwritten") << false;
    }

    void whatIsWholeInADamagedStoreIsRecovered() {
        QFETCH(bool, cut);
        Store other(path_);
        for (int index = 0; index < 30; ++index)
            add(other, chatOf("Chat", {fmt::format("<{}>{:3000}", index, 0)}));
        std::string bytes = readFile(path_);
        const size_t page = bytes.find("<25>") / 4096 * 4096;
        if (cut) {
            bytes.resize(page);
        } else {
            bytes.replace(page, 2 * 4096, 2 * 4096, 'x');
        }
        folder_->write("chats.sqlite", bytes);

        Store store(path_);
        for (const Listing& chat : store.list()) errorOf([&] { store.load(chat.id); });
        QCOMPARE(readFile(setAside(*folder_).at(0)), bytes);
        QVERIFY(store.list().size() >= 24 && store.list().size() < 30);
        add(other, chatOf("Later", {"a"}));
        QCOMPARE(store.list().front().title, "Later");
        QCOMPARE(setAside(*folder_).size(), 1U);
    }
};

QTEST_GUILESS_MAIN(StoreTest)
#include "store_test.moc"
