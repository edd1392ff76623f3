# Writes and analyses a server's log, runs generated settings, and orders a graph of tasks.
set state 1
proc next {bound} {
  global state
  set state [expr {$state * 16807 % 2147483647}]
  expr {$state % $bound}
}
proc pick {choices} { lindex $choices [next [llength $choices]] }

proc write_log {count} {
  for {set i 0} {$i < $count} {incr i} {
    append log [format "10.0.%d.%d %s /%s/%d.%s %d %d\n" [next 3] [next 9] [pick {GET GET GET POST HEAD}] \
      [pick {shop news static api}] [next 200] [pick {html png json}] [pick {200 200 200 304 404 500}] [next 40000]]
  }
  return $log
}

proc add {name key {amount 1}} {
  upvar 1 $name table
  if {[info exists table($key)]} { incr table($key) $amount } else { set table($key) $amount }
}

proc analyse {log} {
  set kinds [dict create page 0 image 0 other 0]
  set failures 0
  foreach line [split [string trim $log] \n] {
    lassign $line client method path status size
    if {[catch { if {$status >= 500} { error "failed: $path" } } message]} {
      incr failures [string length $message]
      continue
    }
    switch -glob -- $path {
      *.html { set kind page }
      *.png { set kind image }
      default { set kind other }
    }
    dict set kinds $kind [expr {[dict get $kinds $kind] + 1}]
    if {$method eq "GET" && [regexp {^/([a-z]+)/([0-9]+)} $path -> area number]} { add bytes $area $size }
    add hits $client
  }
  set rows [lmap {client count} $hits { list $client $count }]
  foreach row [lrange [lsort -integer -decreasing -index 1 [lsort $rows]] 0 9] {
    lappend report [string map {. -} [lindex $row 0]]=[lindex $row 1]
  }
  expr {[string length [join $report ,]] + [dict size $bytes] + [dict get $kinds page] + $failures}
}

proc configure {count} {
  set script "set v0 1\n"
  for {set i 1} {$i < $count} {incr i} {
    append script "# setting $i\nset v$i \[expr {(\$v[next $i] * [next 9] + [next 99]) % 1000}\]\n"
  }
  eval $script
  string length [subst "first \$v1, last \$v[expr {$count - 1}]"]
}

proc visit {task} {
  upvar 1 needs needs depth depth
  if {![dict exists $depth $task]} {
    set deepest 0
    foreach other [lindex $needs $task] {
      set found [visit $other]
      if {$found > $deepest} { set deepest $found }
    }
    dict set depth $task [incr deepest]
  }
  dict get $depth $task
}

proc schedule {count} {
  set needs [list {}]
  set depth {}
  while {[llength $needs] < $count} { lappend needs [list [next [llength $needs]] [next [llength $needs]]] }
  for {set task [expr {$count - 1}]} {$task >= 0} {incr task -1} { incr sum [visit $task] }
  return $sum
}

set total 0
for {} {$rounds > 0} {incr rounds -1} {
  incr total [expr {[analyse [write_log 60]] + [configure 30] + [schedule 60]}]
}
set total
