; IR before a ThinLTO link, with the metadata that the plugin of sprof 0.1.0 stored in it.
; ModuleID = 'lto.c'
source_filename = "lto.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

; Function Attrs: nounwind uwtable
define dso_local i32 @main(i32 noundef %0) local_unnamed_addr #0 !dbg !44 !prof !47 {
  %2 = icmp sgt i32 %0, 3, !dbg !48
  br i1 %2, label %3, label %5, !dbg !49, !prof !50

3:                                                ; preds = %1
  %4 = tail call i32 @second(i32 noundef %0) #2, !dbg !51, !prof !52
  br label %5, !dbg !51

5:                                                ; preds = %3, %1
  %6 = tail call i32 @third(i32 noundef %0) #2, !dbg !53, !prof !54
  ret i32 %6, !dbg !55
}

declare !dbg !56 i32 @second(i32 noundef) local_unnamed_addr #1

declare !dbg !57 i32 @third(i32 noundef) local_unnamed_addr #1

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" "use-sample-profile" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8, !9}
!llvm.errno.tbaa = !{!39}
!sprof.functions.1 = !{!43}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "clang", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, debugInfoForProfiling: true, nameTableKind: None)
!1 = !DIFile(filename: "lto.c", directory: ".", checksumkind: CSK_MD5, checksum: "7b5aa2c321a2b4747b26a2635e80fb78")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 8, !"PIC Level", i32 2}
!6 = !{i32 7, !"PIE Level", i32 2}
!7 = !{i32 7, !"uwtable", i32 2}
!8 = !{i32 1, !"EnableSplitLTOUnit", i32 0}
!9 = !{i32 1, !"ProfileSummary", !10}
!10 = !{!11, !12, !13, !14, !15, !16, !17, !18, !19, !20}
!11 = !{!"ProfileFormat", !"SampleProfile"}
!12 = !{!"TotalCount", i64 2030}
!13 = !{!"MaxCount", i64 1000}
!14 = !{!"MaxInternalCount", i64 0}
!15 = !{!"MaxFunctionCount", i64 1000}
!16 = !{!"NumCounts", i64 4}
!17 = !{!"NumFunctions", i64 1}
!18 = !{!"IsPartialProfile", i64 0}
!19 = !{!"PartialProfileRatio", double 0.000000e+00}
!20 = !{!"DetailedSummary", !21}
!21 = !{!22, !23, !24, !25, !26, !27, !28, !29, !30, !31, !32, !33, !34, !35, !36, !37}
!22 = !{i32 10000, i64 1000, i32 2}
!23 = !{i32 100000, i64 1000, i32 2}
!24 = !{i32 200000, i64 1000, i32 2}
!25 = !{i32 300000, i64 1000, i32 2}
!26 = !{i32 400000, i64 1000, i32 2}
!27 = !{i32 500000, i64 1000, i32 2}
!28 = !{i32 600000, i64 1000, i32 2}
!29 = !{i32 700000, i64 1000, i32 2}
!30 = !{i32 800000, i64 1000, i32 2}
!31 = !{i32 900000, i64 1000, i32 2}
!32 = !{i32 950000, i64 1000, i32 2}
!33 = !{i32 990000, i64 30, i32 3}
!34 = !{i32 999000, i64 30, i32 3}
!35 = !{i32 999900, i64 30, i32 3}
!36 = !{i32 999990, i64 30, i32 3}
!37 = !{i32 999999, i64 30, i32 3}
!39 = !{!40, !40, i64 0}
!40 = !{!"int", !41, i64 0}
!41 = !{!"omnipotent char", !42, i64 0}
!42 = !{!"Simple C/C++ TBAA"}
!43 = !{!"main", !"\00\00\00\04\00\00\00\05\00\00\06\00\01\07\00\02\02\06\00\07\00\03\00\01\00\02\01\02\00", !"second", !"third"}
!44 = distinct !DISubprogram(name: "main", scope: !1, file: !1, line: 2, type: !45, scopeLine: 2, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0, keyInstructions: true)
!45 = !DISubroutineType(types: !46)
!46 = !{}
!47 = !{!"function_entry_count", i64 1000}
!48 = !DILocation(line: 7, column: 12, scope: !44, atomGroup: 1, atomRank: 2)
!49 = !DILocation(line: 7, column: 12, scope: !44, atomGroup: 1, atomRank: 1)
!50 = !{!"branch_weights", i32 30, i32 970}
!51 = !DILocation(line: 8, column: 5, scope: !44)
!52 = !{!"branch_weights", i32 30}
!53 = !DILocation(line: 9, column: 10, scope: !44, atomGroup: 2, atomRank: 2)
!54 = !{!"branch_weights", i32 1000}
!55 = !DILocation(line: 9, column: 3, scope: !44, atomGroup: 2, atomRank: 1)
!56 = !DISubprogram(name: "second", scope: !1, file: !1, line: 1, type: !45, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!57 = !DISubprogram(name: "third", scope: !1, file: !1, line: 1, type: !45, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)

