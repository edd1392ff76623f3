for r=1,2000 do local c=coroutine.wrap(function() for i=1,200 do coroutine.yield(utf8.char(i)) end end) for i=1,200 do pcall(c) end end
