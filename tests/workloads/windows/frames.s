# Frames that Microsoft's compiler makes and gcc does not. The unwind data is written out, because
# the assembler has no directive for a chain.
    .intel_syntax noprefix
    .text

    .globl chained_frame
    .def chained_frame; .scl 2; .type 32; .endef
chained_frame:
    push rbx
.Lpushed:
    sub rsp, 48
.Lpart:                        # A chained part, which saves rbp late and in the caller's room.
    mov [rsp + 64], rbp
.Lsaved:
    xor ebp, ebp               # The caller may find its own frame through rbp.
inner_label:
    imul rbx, rbx
    dec rcx
    jnz inner_label
    mov rbp, [rsp + 64]
.Llast:
    add rsp, 48
    pop rbx
    ret
.Lend:

    .globl all_prologue
    .def all_prologue; .scl 2; .type 32; .endef
    .seh_proc all_prologue
all_prologue:
    push rbx
    .seh_pushreg rbx
    sub rsp, 32
    .seh_stackalloc 32
    .seh_endprologue
    mov rbx, rcx
1:  call pushes_and_pops
    dec rbx
    jnz 1b
    add rsp, 32
    pop rbx
    ret
    .seh_endproc

# Every instruction is in the prologue or the epilogue, which ends in a tail call. Its symbol
# is a plain label, of the same kind as inner_label.
    .seh_proc pushes_and_pops
pushes_and_pops:
    .irp register, rbp, rsi, rdi, r12, r13, r14, r15
    push \register
    .seh_pushreg \register
    .endr
    sub rsp, 4000
    .seh_stackalloc 4000
    .seh_endprologue
    add rsp, 4000
    .irp register, r15, r14, r13, r12, rdi, rsi, rbp
    pop \register
    .endr
    jmp leaf_without_entry
    .seh_endproc

    .def leaf_without_entry; .scl 3; .type 32; .endef
leaf_without_entry:
    imul rax, rax
    ret

    .section .xdata
    .balign 4
.Lprimary_info:
    .byte 1, .Lpart - chained_frame, 2, 0
    .byte .Lpart - chained_frame, 0x52, .Lpushed - chained_frame, 0x30
.Lpart_info:
    .byte 0x21, .Lsaved - .Lpart, 2, 0
    .byte .Lsaved - .Lpart, 0x54, 8, 0
    .rva chained_frame, .Lpart, .Lprimary_info
.Llast_info:
    .byte 0x21, 0, 0, 0
    .rva chained_frame, .Lpart, .Lprimary_info

    .section .pdata
    .rva chained_frame, .Lpart, .Lprimary_info
    .rva .Lpart, .Llast, .Lpart_info
    .rva .Llast, .Lend, .Llast_info
