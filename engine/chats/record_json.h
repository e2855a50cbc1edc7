#pragma once

#include "base/json.h"
#include "base/json_field.h"
#include "chats/records.h"

// The JSON that the store and exports share. Reading throws an Error that names the field at fault.
namespace qs::chats {

Json toJson(const Settings& settings);
Settings readSettings(const Field& object);

Json toJson(const Draft& draft);
Draft readDraft(const Field& object);

/// A chat's model, format and settings.
Json detailsOf(const Header& header);
void readDetails(const Field& object, Header& header);

/// A message's role, time, attachments and reply record.
Json detailsOf(const Message& message);
void readDetails(const Field& object, Message& message);

Time readTime(const Field& time);

}  // namespace qs::chats
