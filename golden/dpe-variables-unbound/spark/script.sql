-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Donors` as
select
  `Id__c` as `Donor_Id`,
  `Name__c` as `Name`,
  `Parent__c` as `Parent`,
  `Score__c` as `Score`
from `Donor__dll`;

create or replace temporary view `Write_Donors_Params_Load` as
select
  `Params_Key__c` as `Params_Key_c`,
  `Amounts__c` as `Amounts_c`,
  `Least__c` as `Least_c`,
  `Since__c` as `Since_c`,
  `Status__c` as `Status_c`,
  `Statuses__c` as `Statuses_c`,
  `Until__c` as `Until_c`
from `input_Params__dll`;

create or replace temporary view `Write_Donors_Params_Row` as
select *
from `Write_Donors_Params_Load`
where `Params_Key_c` = 'current' and `Amounts_c` is not null and `Least_c` is not null and `Since_c` is not null and `Status_c` is not null and `Statuses_c` is not null and `Until_c` is not null;

create or replace temporary view `Write_Donors_Params` as
select
  l.`Donor_Id`,
  l.`Name`,
  l.`Parent`,
  l.`Score`
from `Donors` l
cross join `Write_Donors_Params_Row` r;

create or replace temporary view `Gifts` as
select
  `Id__c` as `Id`,
  `Donor__c` as `Donor`,
  `Amount__c` as `Amount`,
  `Status__c` as `Status`,
  `Day__c` as `Day`
from `Gift__dll`;

create or replace temporary view `Chosen_Params` as
select
  l.`Id`,
  l.`Donor`,
  l.`Amount`,
  l.`Status`,
  l.`Day`,
  r.`Amounts_c`,
  r.`Since_c`,
  r.`Status_c`,
  r.`Statuses_c`
from `Gifts` l
cross join `Write_Donors_Params_Row` r;

create or replace temporary view `Chosen` as
select *
from `Chosen_Params`
where (`Status` = `Status_c` and `Day` >= `Since_c`) or (contains(concat(',', replace(replace(trim(`Statuses_c`), ', ', ','), ' ,', ','), ','), concat(',', `Status`, ',')) and (not contains(`Status`, ',') or `Statuses_c` is null) and not contains(concat(',', replace(replace(trim(`Amounts_c`), ', ', ','), ' ,', ','), ','), concat(',', case when contains(string(`Amount`), '.') then rtrim('.', rtrim('0', string(`Amount`))) else string(`Amount`) end, ',')));

create or replace temporary view `Chosen_2` as
select
  `Id`,
  `Donor`,
  `Amount`,
  `Status`,
  `Day`
from `Chosen`;

create or replace temporary view `Margins_Params` as
select
  l.`Id`,
  l.`Donor`,
  l.`Amount`,
  l.`Status`,
  l.`Day`,
  r.`Least_c`,
  r.`Until_c`
from `Chosen_2` l
cross join `Write_Donors_Params_Row` r;

create or replace temporary view `Margins` as
select
  *,
  cast(`Amount` - `Least_c` as decimal(24, 2)) as `Margin`,
  `Day` < `Until_c` as `Is_Early`
from `Margins_Params`;

create or replace temporary view `Margins_2` as
select
  `Id`,
  `Donor`,
  `Amount`,
  `Status`,
  `Day`,
  `Margin`,
  `Is_Early`
from `Margins`;

create or replace temporary view `Write_Result_Params` as
select
  l.`Id`,
  l.`Donor`,
  l.`Amount`,
  l.`Status`,
  l.`Day`,
  l.`Margin`,
  l.`Is_Early`,
  r.`Status_c`
from `Margins_2` l
cross join `Write_Donors_Params_Row` r;

create or replace temporary view `Write_Result_Values` as
select
  *,
  `Status_c` as `Status_2`
from `Write_Result_Params`;

create or replace temporary view `Write_Result_Values_2` as
select
  `Id`,
  `Donor`,
  `Amount`,
  `Status`,
  `Day`,
  `Margin`,
  `Is_Early`,
  `Status_2`
from `Write_Result_Values`;

create or replace temporary view `Donors__dll` as
select `Donor_Id` as `Donor_Id__c`
from `Write_Donors_Params`;

create or replace temporary view `Result__dll` as
select
  `Id` as `Id__c`,
  `Margin` as `Margin__c`,
  `Is_Early` as `Is_Early__c`,
  `Status_2` as `Status__c`
from `Write_Result_Values_2`;
