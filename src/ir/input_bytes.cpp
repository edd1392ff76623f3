#include "ir/input_bytes.h"

#include "ir/function_bytes.h"

namespace sprof::ir {
namespace {

void put_ids(Bytes &out, std::span<const NameId> ids) {
  out.put_uleb(ids.size());
  for (NameId id : ids)
    out.put_uleb(index_of(id));
}

void put_module(Bytes &out, const Program &module) {
  out.put_uleb(module.names.size());
  for (uint32_t id = 0; id < module.names.size(); id++)
    put_text(out, module.names[NameId{id}].text());
  out.put_uleb(module.functions.size());
  for (const ProgramFunction &function : module.functions) {
    put_text(out, encode_function(function));
    out.put_uleb(index_of(function.name));
    for (const Call &call : function.calls)
      out.put_uleb(call.callee ? index_of(*call.callee) + 1 : 0);
  }
  put_ids(out, module.elsewhere);
  put_ids(out, module.address_taken);
  out.put_uleb(module.aliases.size());
  for (Alias alias : module.aliases) {
    out.put_uleb(index_of(alias.name));
    out.put_uleb(index_of(alias.function));
  }
  out.put_uleb(module.gcov_symbols.size());
  for (const auto &[name, symbol] : module.gcov_symbols) {
    put_text(out, name);
    put_text(out, symbol.symbol);
    put_text(out, symbol.file);
  }
}

Program read_module(Cursor &in) {
  Program module;
  auto read_count = [&] { return in.count(/*item_bytes=*/1, kCacheEntry); };
  auto read_id = [&] { return NameId{in.index(module.names.size(), kCacheEntry)}; };
  for (uint32_t count = read_count(); count != 0; count--)
    module.names.intern(read_text(in));
  for (uint32_t count = read_count(); count != 0; count--) {
    std::optional<ProgramFunction> function = decode_function(read_text(in));
    if (!function) {
      in.fail(in.position(), kCacheEntry);
      break;
    }
    function->name = read_id();
    for (Call &call : function->calls)
      if (uint32_t number = in.index(module.names.size() + 1, kCacheEntry); number != 0)
        call.callee = NameId{number - 1};
    module.functions.push_back(*std::move(function));
  }
  for (std::vector<NameId> *ids : {&module.elsewhere, &module.address_taken}) {
    ids->resize(read_count());
    std::ranges::generate(*ids, read_id);
  }
  module.aliases.resize(read_count());
  for (Alias &alias : module.aliases)
    alias = {read_id(), read_id()};
  for (uint32_t count = read_count(); count != 0; count--) {
    GcovSymbol &symbol = module.gcov_symbols[std::string(read_text(in))];
    symbol.symbol = read_text(in);
    symbol.file = read_text(in);
  }
  return module;
}

} // namespace

void put_text(Bytes &out, std::string_view text) {
  out.put_uleb(text.size());
  out.put(text);
}

std::string_view read_text(Cursor &in) { return in.take(in.uleb(kCacheEntry), kCacheEntry); }

void put_input(Bytes &out, const DescribedInput &input) {
  out.put_uleb(input.defines_main ? 1 : 0);
  out.put_uleb(input.lacks_discriminators ? 1 : 0);
  out.put_uleb(input.modules.size());
  for (const Program &module : input.modules)
    put_module(out, module);
}

DescribedInput read_input(Cursor &in) {
  DescribedInput input;
  input.defines_main = in.uleb(kCacheEntry) != 0;
  input.lacks_discriminators = in.uleb(kCacheEntry) != 0;
  for (uint32_t count = in.count(/*item_bytes=*/1, kCacheEntry); count != 0; count--)
    input.modules.push_back(read_module(in));
  return input;
}

} // namespace sprof::ir
