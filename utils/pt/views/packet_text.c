#include "utils/pt/views/packet_text.h"

#include <inttypes.h>
#include <stdbool.h>

static const char *const names[] = {
	[ppt_pad] = "PAD",         [ppt_psb] = "PSB",   [ppt_psbend] = "PSBEND",
	[ppt_fup] = "FUP",         [ppt_tip] = "TIP",   [ppt_tip_pge] = "TIP.PGE",
	[ppt_tip_pgd] = "TIP.PGD", [ppt_tnt_8] = "TNT", [ppt_tnt_64] = "TNT",
	[ppt_mode] = "MODE",       [ppt_pip] = "PIP",   [ppt_vmcs] = "VMCS",
	[ppt_cbr] = "CBR",         [ppt_tsc] = "TSC",   [ppt_tma] = "TMA",
	[ppt_mtc] = "MTC",         [ppt_cyc] = "CYC",   [ppt_stop] = "TraceStop",
	[ppt_ovf] = "OVF",         [ppt_mnt] = "MNT",   [ppt_exstop] = "EXSTOP",
	[ppt_mwait] = "MWAIT",     [ppt_pwre] = "PWRE", [ppt_pwrx] = "PWRX",
	[ppt_ptw] = "PTW",
};

/* Dots stand for the digits that stay as in the address before. */
static void put_address(const struct pt_packet_ip *ip, struct text *out)
{
	static const int digits[] = {
		[pt_ipc_update_16] = 4, [pt_ipc_update_32] = 8, [pt_ipc_update_48] = 12};

	if (ip->ipc == pt_ipc_suppressed)
		text_puts(out, " no address");
	else if (ip->ipc == pt_ipc_sext_48)
		text_printf(out, " 0x%" PRIx64, (uint64_t)((int64_t)(ip->ip << 16) >> 16));
	else if ((size_t)ip->ipc < ARRAY_SIZE(digits))
		text_printf(out, " 0x..%0*" PRIx64, digits[ip->ipc], ip->ip);
	else
		text_printf(out, " 0x%" PRIx64, ip->ip);
}

static void put_outcomes(const struct pt_packet_tnt *tnt, struct text *out)
{
	text_putc(out, ' ');
	for (unsigned int bit = tnt->bit_size; bit--;)
		text_putc(out, tnt->payload >> bit & 1 ? 'T' : 'N');
}

static void put_mode(const struct pt_packet_mode *mode, struct text *out)
{
	if (mode->leaf == pt_mol_exec)
		text_printf(out, ".Exec %d",
			    mode->bits.exec.csl   ? 64
			    : mode->bits.exec.csd ? 32
						  : 16);
	else
		text_printf(out, ".TSX in=%d abort=%d", mode->bits.tsx.intx, mode->bits.tsx.abrt);
}

static void put_power_fields(const struct pt_packet *packet, struct text *out)
{
	const __auto_type fields = &packet->payload;

	if (packet->type == ppt_exstop)
		text_printf(out, " ip=%d", fields->exstop.ip);
	if (packet->type == ppt_mwait)
		text_printf(out, " hints=0x%x ext=0x%x", fields->mwait.hints, fields->mwait.ext);
	if (packet->type == ppt_pwre)
		text_printf(out, " state=%d sub=%d hw=%d", fields->pwre.state,
			    fields->pwre.sub_state, fields->pwre.hw);
	if (packet->type == ppt_pwrx)
		text_printf(out, " last=%d deepest=%d interrupt=%d store=%d hw=%d",
			    fields->pwrx.last, fields->pwrx.deepest, fields->pwrx.interrupt,
			    fields->pwrx.store, fields->pwrx.autonomous);
}

void packet_describe(const struct pt_packet *packet, struct text *out)
{
	const __auto_type fields = &packet->payload;
	bool is_known = (size_t)packet->type < ARRAY_SIZE(names) && names[packet->type];

	text_puts(out, is_known ? names[packet->type] : "unknown");
	switch (packet->type) {
	case ppt_fup:
	case ppt_tip:
	case ppt_tip_pge:
	case ppt_tip_pgd:
		put_address(&fields->ip, out);
		break;
	case ppt_tnt_8:
	case ppt_tnt_64:
		put_outcomes(&fields->tnt, out);
		break;
	case ppt_mode:
		put_mode(&fields->mode, out);
		break;
	case ppt_pip:
		text_printf(out, " cr3=0x%" PRIx64 " nr=%d", fields->pip.cr3, fields->pip.nr);
		break;
	case ppt_vmcs:
		text_printf(out, " 0x%" PRIx64, fields->vmcs.base);
		break;
	case ppt_cbr:
		text_printf(out, " %d", fields->cbr.ratio);
		break;
	case ppt_tsc:
		text_printf(out, " 0x%" PRIx64, fields->tsc.tsc);
		break;
	case ppt_tma:
		text_printf(out, " ctc=0x%x fc=0x%x", fields->tma.ctc, fields->tma.fc);
		break;
	case ppt_mtc:
		text_printf(out, " 0x%x", fields->mtc.ctc);
		break;
	case ppt_cyc:
		text_printf(out, " %" PRIu64, fields->cyc.value);
		break;
	case ppt_mnt:
		text_printf(out, " 0x%" PRIx64, fields->mnt.payload);
		break;
	case ppt_ptw:
		text_printf(out, " 0x%" PRIx64 " ip=%d", fields->ptw.payload, fields->ptw.ip);
		break;
	default:
		put_power_fields(packet, out);
		break;
	}
}
