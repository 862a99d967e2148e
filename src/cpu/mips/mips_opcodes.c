/* From chapters 16 and 17 of NEC's VR4300 User's Manual and appendix A of SGI's RSP Programmer's Guide.
 * The masks leave out the fields that the processors ignore. */
#include "base/compiler.h"
#include "cpu/mips/mips.h"

/* clang-format off */
const char *const mips_register_names[32] = {
    "ZERO", "AT", "V0", "V1", "A0", "A1", "A2", "A3", "T0", "T1", "T2", "T3", "T4", "T5", "T6", "T7",
    "S0",   "S1", "S2", "S3", "S4", "S5", "S6", "S7", "T8", "T9", "K0", "K1", "GP", "SP", "FP", "RA",
};

const char *const mips_vr4300_cop0_names[32] = {
    "INDEX",    "RANDOM", "ENTRYLO0", "ENTRYLO1", "CONTEXT",  "PAGEMASK", "WIRED",    "7",
    "BADVADDR", "COUNT",  "ENTRYHI",  "COMPARE",  "STATUS",   "CAUSE",    "EPC",      "PRID",
    "CONFIG",   "LLADDR", "WATCHLO",  "WATCHHI",  "XCONTEXT", "21",       "22",       "23",
    "24",       "25",     "PERR",     "CACHEERR", "TAGLO",    "TAGHI",    "ERROREPC", "31",
};

const char *const mips_rsp_cop0_names[16] = {
    "SP_MEM_ADDR", "SP_DRAM_ADDR", "SP_RD_LEN",   "SP_WR_LEN",  "SP_STATUS", "SP_DMA_FULL", "SP_DMA_BUSY",  "SP_SEMAPHORE",
    "DPC_START",   "DPC_END",      "DPC_CURRENT", "DPC_STATUS", "DPC_CLOCK", "DPC_BUFBUSY", "DPC_PIPEBUSY", "DPC_TMEM",
};

#define OP(code) ((uint32_t)(code) << 26)
#define RS(code) ((uint32_t)(code) << 21)
#define RT(code) ((uint32_t)(code) << 16)
#define RD(code) ((uint32_t)(code) << 11)
#define CPU MIPS_VR4300
#define ALL MIPS_BOTH

#define ROW(name, operands, match, mask, cpus, flow) {name, operands, match, OP(63) | (mask), cpus, flow, 0}
#define PRIMARY(code, name, operands, cpus) ROW(name, operands, OP(code), 0, cpus, FLOW_NEXT)
#define BRANCH(code, name, operands, cpus) ROW(name, operands, OP(code), 0, cpus, FLOW_BRANCH)
#define MEMORY(code, name, operands, cpus, size) {name, operands, OP(code), OP(63), cpus, FLOW_NEXT, size}
#define SPECIAL(code, name, operands, cpus) ROW(name, operands, code, 63, cpus, FLOW_NEXT)
#define REGIMM(code, name, operands, cpus, flow) ROW(name, operands, OP(1) | RT(code), RT(31), cpus, flow)
#define MOVE(unit, code, name, operands, cpus) ROW(name, operands, OP(16 + (unit)) | RS(code), RS(31), cpus, FLOW_NEXT)
#define SYSTEM(code, name, flow) ROW(name, "", OP(16) | RS(16) | (code), RS(16) | 63, CPU, flow)
#define FPU_BRANCH(code, name) ROW(name, "b", OP(17) | RS(8) | RT(code), RS(31) | RT(3), CPU, FLOW_BRANCH)
#define FPU(format, code, name, operands) ROW(name, operands, OP(17) | RS(format) | (code), RS(31) | 63, CPU, FLOW_NEXT)
#define FLOAT(code, name, operands) FPU(16, code, name ".S", operands), FPU(17, code, name ".D", operands)
#define COMPARE(code, name) FLOAT(48 + (code), "C." name, "S,T")
#define VECTOR_AS(code, name, operands) ROW(name, operands, OP(18) | RS(16) | (code), RS(16) | 63, MIPS_RSP, FLOW_NEXT)
#define VECTOR(code, name) VECTOR_AS(code, name, "V,W,Xe")
#define LANE(code, name) VECTOR_AS(code, name, "V[L],Xe")
#define VECTOR_MEMORY(primary, code, name, size) \
    {name, "X[E],M", OP(primary) | RD(code), OP(63) | RD(31), MIPS_RSP, FLOW_NEXT, size}
#define VECTOR_TRANSFERS(primary, letter) \
    VECTOR_MEMORY(primary, 0, letter "BV", 1),   VECTOR_MEMORY(primary, 1, letter "SV", 2), \
    VECTOR_MEMORY(primary, 2, letter "LV", 4),   VECTOR_MEMORY(primary, 3, letter "DV", 8), \
    VECTOR_MEMORY(primary, 4, letter "QV", 16),  VECTOR_MEMORY(primary, 5, letter "RV", 16), \
    VECTOR_MEMORY(primary, 6, letter "PV", 8),   VECTOR_MEMORY(primary, 7, letter "UV", 8), \
    VECTOR_MEMORY(primary, 8, letter "HV", 16),  VECTOR_MEMORY(primary, 9, letter "FV", 16), \
    VECTOR_MEMORY(primary, 10, letter "WV", 16), VECTOR_MEMORY(primary, 11, letter "TV", 16)

const mips_opcode_t mips_opcodes[] = {
    ROW("NOP", "", 0, 0xFFFFFFFF, ALL, FLOW_NEXT),
    ROW("MOVE", "d,s", 37, RT(31) | 63, ALL, FLOW_NEXT),
    SPECIAL(0, "SLL", "d,t,a", ALL),     SPECIAL(2, "SRL", "d,t,a", ALL),     SPECIAL(3, "SRA", "d,t,a", ALL),
    SPECIAL(4, "SLLV", "d,t,s", ALL),    SPECIAL(6, "SRLV", "d,t,s", ALL),    SPECIAL(7, "SRAV", "d,t,s", ALL),
    ROW("JR", "s", RS(31) | 8, RS(31) | 63, ALL, FLOW_RETURN),
    ROW("JR", "s", 8, 63, ALL, FLOW_JUMP),
    ROW("JALR", "s", RD(31) | 9, RD(31) | 63, ALL, FLOW_CALL),
    ROW("JALR", "d,s", 9, 63, ALL, FLOW_CALL),
    ROW("SYSCALL", "x", 12, 63, CPU, FLOW_CALL),
    SPECIAL(13, "BREAK", "x", ALL),      SPECIAL(15, "SYNC", "", CPU),
    SPECIAL(16, "MFHI", "d", CPU),       SPECIAL(17, "MTHI", "s", CPU),
    SPECIAL(18, "MFLO", "d", CPU),       SPECIAL(19, "MTLO", "s", CPU),
    SPECIAL(20, "DSLLV", "d,t,s", CPU),  SPECIAL(22, "DSRLV", "d,t,s", CPU),  SPECIAL(23, "DSRAV", "d,t,s", CPU),
    SPECIAL(24, "MULT", "s,t", CPU),     SPECIAL(25, "MULTU", "s,t", CPU),
    SPECIAL(26, "DIV", "s,t", CPU),      SPECIAL(27, "DIVU", "s,t", CPU),
    SPECIAL(28, "DMULT", "s,t", CPU),    SPECIAL(29, "DMULTU", "s,t", CPU),
    SPECIAL(30, "DDIV", "s,t", CPU),     SPECIAL(31, "DDIVU", "s,t", CPU),
    SPECIAL(32, "ADD", "d,s,t", ALL),    SPECIAL(33, "ADDU", "d,s,t", ALL),
    SPECIAL(34, "SUB", "d,s,t", ALL),    SPECIAL(35, "SUBU", "d,s,t", ALL),
    SPECIAL(36, "AND", "d,s,t", ALL),    SPECIAL(37, "OR", "d,s,t", ALL),
    SPECIAL(38, "XOR", "d,s,t", ALL),    SPECIAL(39, "NOR", "d,s,t", ALL),
    SPECIAL(42, "SLT", "d,s,t", ALL),    SPECIAL(43, "SLTU", "d,s,t", ALL),
    SPECIAL(44, "DADD", "d,s,t", CPU),   SPECIAL(45, "DADDU", "d,s,t", CPU),
    SPECIAL(46, "DSUB", "d,s,t", CPU),   SPECIAL(47, "DSUBU", "d,s,t", CPU),
    SPECIAL(48, "TGE", "s,t", CPU),      SPECIAL(49, "TGEU", "s,t", CPU),     SPECIAL(50, "TLT", "s,t", CPU),
    SPECIAL(51, "TLTU", "s,t", CPU),     SPECIAL(52, "TEQ", "s,t", CPU),      SPECIAL(54, "TNE", "s,t", CPU),
    SPECIAL(56, "DSLL", "d,t,a", CPU),   SPECIAL(58, "DSRL", "d,t,a", CPU),   SPECIAL(59, "DSRA", "d,t,a", CPU),
    SPECIAL(60, "DSLL32", "d,t,a", CPU), SPECIAL(62, "DSRL32", "d,t,a", CPU), SPECIAL(63, "DSRA32", "d,t,a", CPU),

    ROW("BAL", "b", OP(1) | RT(17), RS(31) | RT(31), ALL, FLOW_CALL),
    REGIMM(0, "BLTZ", "s,b", ALL, FLOW_BRANCH),   REGIMM(1, "BGEZ", "s,b", ALL, FLOW_BRANCH),
    REGIMM(2, "BLTZL", "s,b", CPU, FLOW_BRANCH),  REGIMM(3, "BGEZL", "s,b", CPU, FLOW_BRANCH),
    REGIMM(8, "TGEI", "s,i", CPU, FLOW_NEXT),     REGIMM(9, "TGEIU", "s,i", CPU, FLOW_NEXT),
    REGIMM(10, "TLTI", "s,i", CPU, FLOW_NEXT),    REGIMM(11, "TLTIU", "s,i", CPU, FLOW_NEXT),
    REGIMM(12, "TEQI", "s,i", CPU, FLOW_NEXT),    REGIMM(14, "TNEI", "s,i", CPU, FLOW_NEXT),
    REGIMM(16, "BLTZAL", "s,b", ALL, FLOW_CALL),  REGIMM(17, "BGEZAL", "s,b", ALL, FLOW_CALL),
    REGIMM(18, "BLTZALL", "s,b", CPU, FLOW_CALL), REGIMM(19, "BGEZALL", "s,b", CPU, FLOW_CALL),

    ROW("J", "j", OP(2), 0, ALL, FLOW_JUMP),
    ROW("JAL", "j", OP(3), 0, ALL, FLOW_CALL),
    ROW("B", "b", OP(4), RS(31) | RT(31), ALL, FLOW_JUMP),
    ROW("BEQZ", "s,b", OP(4), RT(31), ALL, FLOW_BRANCH),   BRANCH(4, "BEQ", "s,t,b", ALL),
    ROW("BNEZ", "s,b", OP(5), RT(31), ALL, FLOW_BRANCH),   BRANCH(5, "BNE", "s,t,b", ALL),
    BRANCH(6, "BLEZ", "s,b", ALL),                         BRANCH(7, "BGTZ", "s,b", ALL),
    PRIMARY(8, "ADDI", "t,s,i", ALL),
    ROW("LI", "t,i", OP(9), RS(31), ALL, FLOW_NEXT),       PRIMARY(9, "ADDIU", "t,s,i", ALL),
    PRIMARY(10, "SLTI", "t,s,i", ALL), PRIMARY(11, "SLTIU", "t,s,i", ALL),
    PRIMARY(12, "ANDI", "t,s,u", ALL), PRIMARY(13, "ORI", "t,s,u", ALL),
    PRIMARY(14, "XORI", "t,s,u", ALL), PRIMARY(15, "LUI", "t,u", ALL),

    MOVE(0, 0, "MFC0", "t,c", ALL), MOVE(0, 1, "DMFC0", "t,c", CPU),
    MOVE(0, 4, "MTC0", "t,c", ALL), MOVE(0, 5, "DMTC0", "t,c", CPU),
    SYSTEM(1, "TLBR", FLOW_NEXT),   SYSTEM(2, "TLBWI", FLOW_NEXT), SYSTEM(6, "TLBWR", FLOW_NEXT),
    SYSTEM(8, "TLBP", FLOW_NEXT),   SYSTEM(24, "ERET", FLOW_RETURN),

    MOVE(1, 0, "MFC1", "t,S", CPU), MOVE(1, 1, "DMFC1", "t,S", CPU), MOVE(1, 2, "CFC1", "t,n", CPU),
    MOVE(1, 4, "MTC1", "t,S", CPU), MOVE(1, 5, "DMTC1", "t,S", CPU), MOVE(1, 6, "CTC1", "t,n", CPU),
    FPU_BRANCH(0, "BC1F"), FPU_BRANCH(1, "BC1T"), FPU_BRANCH(2, "BC1FL"), FPU_BRANCH(3, "BC1TL"),
    FLOAT(0, "ADD", "D,S,T"),    FLOAT(1, "SUB", "D,S,T"),    FLOAT(2, "MUL", "D,S,T"),   FLOAT(3, "DIV", "D,S,T"),
    FLOAT(4, "SQRT", "D,S"),     FLOAT(5, "ABS", "D,S"),      FLOAT(6, "MOV", "D,S"),     FLOAT(7, "NEG", "D,S"),
    FLOAT(8, "ROUND.L", "D,S"),  FLOAT(9, "TRUNC.L", "D,S"),  FLOAT(10, "CEIL.L", "D,S"), FLOAT(11, "FLOOR.L", "D,S"),
    FLOAT(12, "ROUND.W", "D,S"), FLOAT(13, "TRUNC.W", "D,S"), FLOAT(14, "CEIL.W", "D,S"), FLOAT(15, "FLOOR.W", "D,S"),
    FPU(17, 32, "CVT.S.D", "D,S"), FPU(20, 32, "CVT.S.W", "D,S"), FPU(21, 32, "CVT.S.L", "D,S"),
    FPU(16, 33, "CVT.D.S", "D,S"), FPU(20, 33, "CVT.D.W", "D,S"), FPU(21, 33, "CVT.D.L", "D,S"),
    FLOAT(36, "CVT.W", "D,S"),     FLOAT(37, "CVT.L", "D,S"),
    COMPARE(0, "F"),   COMPARE(1, "UN"),   COMPARE(2, "EQ"),   COMPARE(3, "UEQ"),
    COMPARE(4, "OLT"), COMPARE(5, "ULT"),  COMPARE(6, "OLE"),  COMPARE(7, "ULE"),
    COMPARE(8, "SF"),  COMPARE(9, "NGLE"), COMPARE(10, "SEQ"), COMPARE(11, "NGL"),
    COMPARE(12, "LT"), COMPARE(13, "NGE"), COMPARE(14, "LE"),  COMPARE(15, "NGT"),

    MOVE(2, 0, "MFC2", "t,n", CPU), MOVE(2, 1, "DMFC2", "t,n", CPU), MOVE(2, 2, "CFC2", "t,n", CPU),
    MOVE(2, 4, "MTC2", "t,n", CPU), MOVE(2, 5, "DMTC2", "t,n", CPU), MOVE(2, 6, "CTC2", "t,n", CPU),
    MOVE(2, 0, "MFC2", "t,W[E]", MIPS_RSP), MOVE(2, 2, "CFC2", "t,C", MIPS_RSP),
    MOVE(2, 4, "MTC2", "t,W[E]", MIPS_RSP), MOVE(2, 6, "CTC2", "t,C", MIPS_RSP),
    VECTOR(0, "VMULF"),  VECTOR(1, "VMULU"),  VECTOR(2, "VRNDP"),  VECTOR(3, "VMULQ"),
    VECTOR(4, "VMUDL"),  VECTOR(5, "VMUDM"),  VECTOR(6, "VMUDN"),  VECTOR(7, "VMUDH"),
    VECTOR(8, "VMACF"),  VECTOR(9, "VMACU"),  VECTOR(10, "VRNDN"), VECTOR(11, "VMACQ"),
    VECTOR(12, "VMADL"), VECTOR(13, "VMADM"), VECTOR(14, "VMADN"), VECTOR(15, "VMADH"),
    VECTOR(16, "VADD"),  VECTOR(17, "VSUB"),  VECTOR(18, "VSUT"),  VECTOR(19, "VABS"),
    VECTOR(20, "VADDC"), VECTOR(21, "VSUBC"), VECTOR(22, "VADDB"), VECTOR(23, "VSUBB"),
    VECTOR(24, "VACCB"), VECTOR(25, "VSUCB"), VECTOR(26, "VSAD"),  VECTOR(27, "VSAC"),
    VECTOR(28, "VSUM"),  VECTOR(29, "VSAR"),
    VECTOR(32, "VLT"),   VECTOR(33, "VEQ"),   VECTOR(34, "VNE"),   VECTOR(35, "VGE"),
    VECTOR(36, "VCL"),   VECTOR(37, "VCH"),   VECTOR(38, "VCR"),   VECTOR(39, "VMRG"),
    VECTOR(40, "VAND"),  VECTOR(41, "VNAND"), VECTOR(42, "VOR"),   VECTOR(43, "VNOR"),
    VECTOR(44, "VXOR"),  VECTOR(45, "VNXOR"),
    LANE(48, "VRCP"),    LANE(49, "VRCPL"),   LANE(50, "VRCPH"),   LANE(51, "VMOV"),
    LANE(52, "VRSQ"),    LANE(53, "VRSQL"),   LANE(54, "VRSQH"),   VECTOR_AS(55, "VNOP", ""),
    VECTOR(56, "VEXTT"), VECTOR(57, "VEXTQ"), VECTOR(58, "VEXTN"),
    VECTOR(60, "VINST"), VECTOR(61, "VINSQ"), VECTOR(62, "VINSN"), VECTOR_AS(63, "VNULL", ""),

    BRANCH(20, "BEQL", "s,t,b", CPU),   BRANCH(21, "BNEL", "s,t,b", CPU),
    BRANCH(22, "BLEZL", "s,b", CPU),    BRANCH(23, "BGTZL", "s,b", CPU),
    PRIMARY(24, "DADDI", "t,s,i", CPU), PRIMARY(25, "DADDIU", "t,s,i", CPU),
    MEMORY(26, "LDL", "t,m", CPU, 8),   MEMORY(27, "LDR", "t,m", CPU, 8),
    MEMORY(32, "LB", "t,m", ALL, 1),    MEMORY(33, "LH", "t,m", ALL, 2),   MEMORY(34, "LWL", "t,m", CPU, 4),
    MEMORY(35, "LW", "t,m", ALL, 4),    MEMORY(36, "LBU", "t,m", ALL, 1),  MEMORY(37, "LHU", "t,m", ALL, 2),
    MEMORY(38, "LWR", "t,m", CPU, 4),   MEMORY(39, "LWU", "t,m", ALL, 4),
    MEMORY(40, "SB", "t,m", ALL, 1),    MEMORY(41, "SH", "t,m", ALL, 2),   MEMORY(42, "SWL", "t,m", CPU, 4),
    MEMORY(43, "SW", "t,m", ALL, 4),    MEMORY(44, "SDL", "t,m", CPU, 8),  MEMORY(45, "SDR", "t,m", CPU, 8),
    MEMORY(46, "SWR", "t,m", CPU, 4),   PRIMARY(47, "CACHE", "k,m", CPU),
    MEMORY(48, "LL", "t,m", CPU, 4),    MEMORY(49, "LWC1", "T,m", CPU, 4), VECTOR_TRANSFERS(50, "L"),
    MEMORY(52, "LLD", "t,m", CPU, 8),   MEMORY(53, "LDC1", "T,m", CPU, 8), MEMORY(55, "LD", "t,m", CPU, 8),
    MEMORY(56, "SC", "t,m", CPU, 4),    MEMORY(57, "SWC1", "T,m", CPU, 4), VECTOR_TRANSFERS(58, "S"),
    MEMORY(60, "SCD", "t,m", CPU, 8),   MEMORY(61, "SDC1", "T,m", CPU, 8), MEMORY(63, "SD", "t,m", CPU, 8),
};
/* clang-format on */

const size_t mips_opcode_count = COUNT_OF(mips_opcodes);

const mips_opcode_t *mips_find_opcode(mips_cpu_t cpu, uint32_t word) {
    size_t first = 0;
    for (size_t end = COUNT_OF(mips_opcodes); first < end;) {
        size_t middle = (first + end) / 2;
        if (mips_opcodes[middle].match >> 26 < word >> 26)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = first; i < COUNT_OF(mips_opcodes) && mips_opcodes[i].match >> 26 == word >> 26; i++) {
        const mips_opcode_t *opcode = &mips_opcodes[i];
        if ((word & opcode->mask) == opcode->match && (opcode->cpus & cpu)) return opcode;
    }
    return NULL;
}
